/**
 * The endpoint: its lock, its dispatcher, and the threads that drive it. Start at {@link
 * io.parley.internal.runtime.Endpoint}.
 */
@NullMarked
package io.parley.internal.runtime;

import org.jspecify.annotations.NullMarked;

/**
 * The endpoint: its lock, its dispatcher, and the threads that drive it. Start at {@link
 * io.parley.internal.engine.Endpoint}.
 */
@NullMarked
package io.parley.internal.engine;

import org.jspecify.annotations.NullMarked;

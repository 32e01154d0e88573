/**
 * Explains long waits. A rank that is kept waiting posts what for, and reads what the others have
 * posted. Start at {@link io.parley.internal.diagnostics.HangWatch}.
 */
@NullMarked
package io.parley.internal.diagnostics;

import org.jspecify.annotations.NullMarked;

/**
 * Explains long waits. A rank that is kept waiting posts what for, and reads what the others have
 * posted. Start at {@link io.parley.internal.hang.HangWatch}.
 */
@NullMarked
package io.parley.internal.hang;

import org.jspecify.annotations.NullMarked;

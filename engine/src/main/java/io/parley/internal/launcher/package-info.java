/**
 * Runs a job from start to end, and decides how it ended. Its subpackages use each other in the
 * order {@code program < rank < process < ssh}.
 */
@NullMarked
package io.parley.internal.launcher;

import org.jspecify.annotations.NullMarked;

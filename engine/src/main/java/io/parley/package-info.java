/**
 * MPI-style messaging. Start at {@link io.parley.Parley} and {@link io.parley.Communicator}.
 *
 * <p>Counts and offsets are in elements unless the name says bytes.
 *
 * <p>A null argument is a {@link NullPointerException}, any other bad one an {@link
 * IllegalArgumentException}, and a call on something closed an {@link IllegalStateException}. These
 * are thrown at once, even by a method that returns a request or a stage. An operation that has
 * started fails with a {@link io.parley.ParleyException}.
 */
@NullMarked
package io.parley;

import org.jspecify.annotations.NullMarked;

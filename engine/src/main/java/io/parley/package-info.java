/**
 * MPI-style messaging. Start at {@link io.parley.Parley} and {@link io.parley.Communicator}.
 *
 * <p>Counts and offsets are in elements unless the name says bytes. No argument may be null.
 */
@NullMarked
package io.parley;

import org.jspecify.annotations.NullMarked;

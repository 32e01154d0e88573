/**
 * The mpiJava 1.2 API, as MPJ Express 0.44 has it, on Parley.
 *
 * <p>A buffer is a one-dimensional array. Offsets, sizes and extents count its elements, never
 * bytes. A call whose name starts with {@code I} never blocks, and its array belongs to Parley
 * until its request has completed. Every failure is an {@link mpi.MPIException}.
 */
@NullMarked
package mpi;

import org.jspecify.annotations.NullMarked;

/** The steady temperature of a heated plate: halo exchange, strided buffers and an allreduce. */
@NullMarked
package io.parley.samples.heat;

import org.jspecify.annotations.NullMarked;

/** Collectives: each algorithm writes a schedule of sends and receives, which one runner drives. */
@NullMarked
package io.parley.internal.collective;

import org.jspecify.annotations.NullMarked;

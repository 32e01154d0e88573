/** A task farm, whose tasks and results are objects. */
@NullMarked
package io.parley.samples.farm;

import org.jspecify.annotations.NullMarked;

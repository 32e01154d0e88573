/** Conjugate gradient on a Matrix Market file. */
@NullMarked
package io.parley.samples.solve;

import org.jspecify.annotations.NullMarked;

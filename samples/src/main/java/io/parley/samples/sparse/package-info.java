/** Sparse matrices in compressed rows, whole or spread over ranks. */
@NullMarked
package io.parley.samples.sparse;

import org.jspecify.annotations.NullMarked;

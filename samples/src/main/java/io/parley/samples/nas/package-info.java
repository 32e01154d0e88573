/** Three kernels of NASA's NAS Parallel Benchmarks 3.4, checked against their published results. */
@NullMarked
package io.parley.samples.nas;

import org.jspecify.annotations.NullMarked;

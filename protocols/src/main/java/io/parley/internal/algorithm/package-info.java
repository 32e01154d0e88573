/** One class for each algorithm of a collective. Each only writes a schedule. */
@NullMarked
package io.parley.internal.algorithm;

import org.jspecify.annotations.NullMarked;

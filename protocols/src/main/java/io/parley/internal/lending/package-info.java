/** Fetching memory that another endpoint has on offer, outside any group. */
@NullMarked
package io.parley.internal.lending;

import org.jspecify.annotations.NullMarked;

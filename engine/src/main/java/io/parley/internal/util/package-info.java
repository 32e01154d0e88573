/** Small helpers that know nothing of Parley. */
@NullMarked
package io.parley.internal.util;

import org.jspecify.annotations.NullMarked;

/** Passes on ranks' output in whole lines, so that no two ranks share one. */
@NullMarked
package io.parley.internal.launcher.output;

import org.jspecify.annotations.NullMarked;

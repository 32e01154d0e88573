/** Ranks, their contexts, and what has befallen them. */
@NullMarked
package io.parley.internal.group;

import org.jspecify.annotations.NullMarked;

/** Where a message's bytes lie in memory, and how to copy any range of them. */
@NullMarked
package io.parley.internal.layout;

import org.jspecify.annotations.NullMarked;

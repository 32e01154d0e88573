/** Pairs messages with receives by peer and tag, oldest first, in constant time. */
@NullMarked
package io.parley.internal.match;

import org.jspecify.annotations.NullMarked;

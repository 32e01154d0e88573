/** Operators, and the sink that applies them to bytes as they arrive. */
@NullMarked
package io.parley.internal.reduce;

import org.jspecify.annotations.NullMarked;

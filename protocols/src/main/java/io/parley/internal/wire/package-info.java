/** The wire format: frames and their headers. */
@NullMarked
package io.parley.internal.wire;

import org.jspecify.annotations.NullMarked;

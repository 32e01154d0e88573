/** The few Linux calls that Parley makes, each bound at its first use. */
@NullMarked
package io.parley.internal.linux;

import org.jspecify.annotations.NullMarked;

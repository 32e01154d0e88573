/** The commands and options of {@code bin/parley}. */
@NullMarked
package io.parley.internal.cli;

import org.jspecify.annotations.NullMarked;

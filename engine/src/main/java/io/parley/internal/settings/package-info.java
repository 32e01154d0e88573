/** Parley's settings, read and checked. */
@NullMarked
package io.parley.internal.settings;

import org.jspecify.annotations.NullMarked;

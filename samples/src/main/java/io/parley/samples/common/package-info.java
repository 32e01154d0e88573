/** What the samples share: reading arguments, writing files and drawing. */
@NullMarked
package io.parley.samples.common;

import org.jspecify.annotations.NullMarked;

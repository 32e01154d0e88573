/** What the protocols need from whatever carries their frames. */
@NullMarked
package io.parley.internal.link;

import org.jspecify.annotations.NullMarked;

/** A benchmark of large payloads between two actors, by Parley and by Artery. */
@NullMarked
package io.parley.samples.bulk;

import org.jspecify.annotations.NullMarked;

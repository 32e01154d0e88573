/** What an application has already, and the samples need: a cluster, and a serializer. */
@NullMarked
package io.parley.samples.nodes;

import org.jspecify.annotations.NullMarked;

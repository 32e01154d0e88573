/** Training in a Pekko cluster: offer and fetch, an allreduce, and replacing a dead worker. */
@NullMarked
package io.parley.samples.cluster;

import org.jspecify.annotations.NullMarked;

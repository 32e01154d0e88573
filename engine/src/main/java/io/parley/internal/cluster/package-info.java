/**
 * Parley inside an application's Pekko cluster. Artery carries only the few messages by which nodes
 * meet and form groups. Start at {@link io.parley.internal.cluster.ClusterNode}.
 */
@NullMarked
package io.parley.internal.cluster;

import org.jspecify.annotations.NullMarked;

package io.parley.internal.cluster;

import java.util.Map;

/** What JMX shows of a node, as {@code io.parley:type=Node,address="..."}. */
public interface NodeMXBean {
  /** As {@code Communicator.counters()}, and those of offers. */
  Map<String, Long> getCounters();

  /** The state of the channel to each node that this one has used. */
  Map<String, String> getChannels();
}

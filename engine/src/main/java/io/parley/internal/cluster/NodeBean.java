package io.parley.internal.cluster;

import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's entry in the platform's MBean server. Parley runs on without it. */
final class NodeBean implements NodeMXBean {
  private static final Logger LOG = LoggerFactory.getLogger(NodeBean.class);

  private final ClusterNode node;
  private @Nullable ObjectName name;

  NodeBean(ClusterNode node) {
    this.node = node;
  }

  @Override
  public Map<String, Long> getCounters() {
    return node.counters();
  }

  @Override
  public Map<String, String> getChannels() {
    return node.channelStates();
  }

  synchronized void register() {
    try {
      var wanted =
          new ObjectName("io.parley:type=Node,address=" + ObjectName.quote(node.id.toString()));
      name = ManagementFactory.getPlatformMBeanServer().registerMBean(this, wanted).getObjectName();
    } catch (JMException failure) {
      LOG.warn("Parley's counters will not be in JMX", failure);
    }
  }

  synchronized void unregister() {
    try {
      if (name != null) {
        ManagementFactory.getPlatformMBeanServer().unregisterMBean(name);
      }
    } catch (JMException failure) {
      LOG.debug("Parley's MBean was gone already", failure);
    }
    name = null;
  }
}

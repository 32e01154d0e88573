package io.parley.internal.cluster;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.parley.internal.net.Addresses;
import io.parley.internal.net.JobKeys;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.settings.PortRange;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.remote.artery.tcp.SSLEngineProviderSetup;

/**
 * Starts the nodes of the Pekko cluster that a job across hosts forms. Its Artery always uses TLS,
 * with keys that follow from the job's secret, so nobody else can join or be heard.
 */
final class JobCluster {
  private static final String SYSTEM = "parley";
  private static final String CONFIG =
      """
      pekko {
        actor.provider = cluster
        scheduler.tick-duration = 20ms
        coordinated-shutdown {
          run-by-jvm-shutdown-hook = off
          run-by-actor-system-terminate = off
          terminate-actor-system = off
        }
        remote.artery {
          transport = tls-tcp
          bind.bind-timeout = 60s
          advanced.outbound-restart-backoff = 300ms
          advanced.outbound-max-restarts = 1000
          advanced.tcp.connection-timeout = 20s
        }
        cluster {
          jmx.enabled = off
          failure-detector.implementation-class = io.parley.internal.cluster.RunningTimeDetector
          configuration-compatibility-check.enforce-on-join = off
          run-coordinated-shutdown-when-down = off
          periodic-tasks-initial-delay = 100ms
          gossip-interval = 300ms
          leader-actions-interval = 300ms
          seed-node-timeout = 1s
          retry-unsuccessful-join-after = 2s
        }
      }
      """;

  private JobCluster() {}

  /** Listens at the first free port of the range, under the name that the other nodes will use. */
  static ActorSystem<?> start(
      String name, InetAddress bindAddress, PortRange ports, JobKeys keys, String role)
      throws IOException {
    // Bound once first, since Artery's own failure would name neither cause nor fix. The UDP port
    // keeps other ranks off the number until Artery has it.
    try (Addresses.Port claim = Addresses.bind(bindAddress, ports)) {
      Config own =
          ConfigFactory.parseMap(
              Map.of(
                  "pekko.remote.artery.canonical.hostname", bracketed(name),
                  "pekko.remote.artery.canonical.port", ports.first() == 0 ? 0 : claim.number(),
                  "pekko.remote.artery.bind.hostname", bindAddress.getHostAddress(),
                  "pekko.cluster.roles", List.of(role)));
      claim.tcp().close();
      Config config =
          own.withFallback(ConfigFactory.parseString(CONFIG)).withFallback(ActorHost.quietConfig());
      var setup =
          ActorSystemSetup.create(
              BootstrapSetup.create(
                  Optional.of(JobCluster.class.getClassLoader()),
                  Optional.of(config),
                  Optional.empty()),
              SSLEngineProviderSetup.create(_ -> keys));
      return Threads.uninterrupted(
          () -> Adapter.toTyped(org.apache.pekko.actor.ActorSystem.create(SYSTEM, setup)));
    }
  }

  static void join(ActorSystem<?> system, InetSocketAddress coordinator) {
    Cluster.get(system)
        .joinSeedNodes(
            List.of(
                new Address(
                    "pekko",
                    SYSTEM,
                    bracketed(coordinator.getHostString()),
                    coordinator.getPort())));
  }

  private static String bracketed(String host) {
    return host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
  }
}

package io.parley.internal.cluster;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.parley.internal.diagnostics.HangWatch;
import io.parley.internal.diagnostics.ThreadScanner;
import io.parley.internal.net.Addresses;
import io.parley.internal.net.JobKeys;
import io.parley.internal.net.Network;
import io.parley.internal.runtime.ActorHost;
import io.parley.internal.runtime.JobFailure;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.Teardown;
import io.parley.internal.settings.PortRange;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.Done;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.BootstrapSetup;
import org.apache.pekko.actor.setup.ActorSystemSetup;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;
import org.apache.pekko.remote.artery.tcp.SSLEngineProviderSetup;

/**
 * This process as a rank of a job across hosts. The ranks form a Pekko cluster of their own around
 * rank 0, and join one group in it. Its Artery always uses TLS, with keys that follow from the
 * job's secret, so nobody else can join or be heard.
 */
public final class ClusterRank {
  private static final String SYSTEM = "parley";
  private static final Duration LOOKUP_PAUSE = Duration.ofMillis(200);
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

  private ClusterRank() {}

  /**
   * Blocks until all ranks have come, in whatever order, or {@code parley.join-timeout} is over.
   */
  public static Rank join(Assignment assignment, Settings settings) {
    var keys = new JobKeys(assignment.secret());
    InetSocketAddress coordinator = assignment.coordinator();
    InetAddress found = lookUp(coordinator.getHostString(), settings.joinTimeout);
    try {
      String own = (assignment.rank() == 0 ? found : Addresses.facing(found)).getHostAddress();
      Network.Options network =
          Network.Options.of(
              settings,
              settings.termBytes,
              own,
              own,
              assignment.secret(),
              settings.tls ? keys : null);
      ActorSystem<?> system = Threads.uninterrupted(() -> start(assignment, network, keys));
      try {
        Cluster.get(system)
            .joinSeedNodes(
                List.of(
                    new Address(
                        "pekko", SYSTEM, coordinator.getHostString(), coordinator.getPort())));
        return join(
            assignment,
            found,
            system,
            new ClusterNode(
                system,
                settings,
                () -> network,
                assignment.rank(),
                Pauses.ofRank(assignment.rank(), system)));
      } catch (IOException | RuntimeException failure) {
        system.terminate();
        throw failure;
      }
    } catch (IOException | UncheckedIOException failure) {
      throw new JobFailure(assignment + " cannot start: " + failure.getMessage(), failure);
    }
  }

  private static Rank join(
      Assignment assignment, InetAddress found, ActorSystem<?> system, ClusterNode node) {
    node.serve(Services.NONE);
    try {
      return node.join(
              "world",
              assignment.size(),
              assignment.rank(),
              (endpoint, world) -> {
                endpoint.teardown().afterClosing(() -> leave(node, system));
                endpoint.teardown().closeAtExit();
                // Early messages must be kept until the API has made the communicator.
                endpoint.messenger().contexts.expect();
                var rank = new Rank(endpoint, world);
                HangWatch.install(
                    rank, node.stallStore(), ThreadScanner.ofProcess(), node.settings.hangReport);
                return rank;
              })
          .toCompletableFuture()
          .join();
    } catch (CompletionException failure) {
      Throwable cause = requireNonNull(failure.getCause());
      node.stop(Teardown::close);
      String hint = hint(assignment, found, Cluster.get(system).state().members().size() <= 1);
      throw new JobFailure(
          assignment + " could not join its job: " + cause.getMessage() + hint, cause);
    }
  }

  private static String hint(Assignment assignment, InetAddress found, boolean alone) {
    String host = assignment.coordinator().getHostString();
    String hint = "";
    if (assignment.rank() > 0 && alone) {
      hint +=
          (". Rank 0 never answered at %s:%s; check that it runs, that it can be reached"
                  + " there, and that it has the same PARLEY_SECRET")
              .formatted(host, assignment.coordinator().getPort());
    }
    // Debian maps a host's own name to loopback.
    if (found.isLoopbackAddress() && !host.equals(found.getHostAddress())) {
      hint +=
          (". Here %s is %s, which no other host can reach; if the job has several, put"
                  + " an address of rank 0's host in PARLEY_COORDINATOR")
              .formatted(host, found.getHostAddress());
    }
    return hint;
  }

  /** Artery flushes as it ends, so the others hear that this rank left in good order. */
  private static void leave(ClusterNode node, ActorSystem<?> system) {
    node.announceLeaving("has closed its communicator");
    system.terminate();
    system
        .getWhenTerminated()
        .toCompletableFuture()
        .completeOnTimeout(Done.done(), 3, TimeUnit.SECONDS)
        .join();
  }

  private static ActorSystem<?> start(
      Assignment assignment, Network.Options network, JobKeys keys) {
    boolean coordinates = assignment.rank() == 0;
    InetSocketAddress coordinator = assignment.coordinator();
    int port;
    // Bound once first, since Artery's own failure would name neither cause nor fix.
    try (Addresses.Port free =
        Addresses.bind(
            network.bindAddress(),
            coordinates
                ? new PortRange(coordinator.getPort(), coordinator.getPort())
                : network.ports())) {
      port = !coordinates && network.ports().first() == 0 ? 0 : free.number();
    } catch (IOException failure) {
      throw new UncheckedIOException(
          failure.getMessage() + (coordinates ? ", and PARLEY_COORDINATOR" : ""), failure);
    }
    String host = coordinates ? coordinator.getHostString() : network.advertisedHost();
    Config own =
        ConfigFactory.parseMap(
            Map.of(
                "pekko.remote.artery.canonical.hostname",
                host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host,
                "pekko.remote.artery.canonical.port",
                port,
                "pekko.remote.artery.bind.hostname",
                network.bindAddress().getHostAddress()));
    ClassLoader loader = ClusterRank.class.getClassLoader();
    Config config =
        own.withFallback(ConfigFactory.parseString(CONFIG)).withFallback(ActorHost.quietConfig());
    var setup =
        ActorSystemSetup.create(
            BootstrapSetup.create(Optional.of(loader), Optional.of(config), Optional.empty()),
            SSLEngineProviderSetup.create(_ -> keys));
    return Adapter.toTyped(org.apache.pekko.actor.ActorSystem.create(SYSTEM, setup));
  }

  /** A pod's name appears only once the pod has started. */
  private static InetAddress lookUp(String host, Duration limit) {
    for (long startNs = System.nanoTime(); ; LockSupport.parkNanos(LOOKUP_PAUSE.toNanos())) {
      try {
        return Addresses.resolve(host, "the coordinator's host");
      } catch (IllegalArgumentException unknown) {
        if (System.nanoTime() - startNs > limit.toNanos()) {
          throw unknown;
        }
      }
    }
  }
}

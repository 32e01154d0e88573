package io.parley.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.parley.internal.diagnostics.HangWatch;
import io.parley.internal.diagnostics.ThreadScanner;
import io.parley.internal.net.Addresses;
import io.parley.internal.net.JobKeys;
import io.parley.internal.net.Network;
import io.parley.internal.runtime.JobFailure;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.Teardown;
import io.parley.internal.settings.PortRange;
import io.parley.internal.settings.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.cluster.Cluster;

/**
 * This process as a rank that a scheduler started. Such ranks form a {@link JobCluster} around
 * their coordinator, and join one group in it.
 */
public final class ClusterRank {
  private static final Duration LOOKUP_PAUSE = Duration.ofMillis(200);

  private ClusterRank() {}

  /**
   * Blocks until all ranks have come, in whatever order, or {@code parley.join-timeout} is over.
   */
  public static Rank join(Assignment assignment, Settings settings) {
    var keys = new JobKeys(assignment.secret());
    InetSocketAddress coordinator = assignment.coordinator();
    InetAddress found = lookUp(assignment, settings.joinTimeout);
    boolean coordinates = assignment.coordinates();
    try {
      String own = (coordinates ? found : Addresses.facing(found)).getHostAddress();
      Network.Options network =
          Network.Options.of(
              settings,
              settings.termBytes,
              own,
              own,
              assignment.secret(),
              settings.tls.encrypts(true) ? keys : null);
      ActorSystem<?> system =
          JobCluster.start(
              coordinates ? coordinator.getHostString() : network.advertisedHost(),
              network.bindAddress(),
              coordinates
                  ? new PortRange(coordinator.getPort(), coordinator.getPort())
                  : network.ports(),
              keys,
              "rank");
      try {
        JobCluster.join(system, coordinator);
        return join(
            assignment,
            found,
            system,
            new ClusterNode(system, settings, () -> network, assignment.rank()));
      } catch (RuntimeException failure) {
        system.terminate();
        throw failure;
      }
    } catch (IOException | UncheckedIOException failure) {
      throw new JobFailure(
          assignment
              + " cannot start: "
              + failure.getMessage()
              + (coordinates ? ", and PARLEY_COORDINATOR" : ""),
          failure);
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
    if (!assignment.coordinates() && alone) {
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

  /** A pod's name appears only once the pod has started. */
  private static InetAddress lookUp(Assignment assignment, Duration limit) {
    String host = assignment.coordinator().getHostString();
    var slurm = new Slurm(System.getenv());
    if (slurm.coordinator().equals(host + ":" + assignment.coordinator().getPort())) {
      slurm.checkFirstNode();
    }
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

package io.parley.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Group;
import io.parley.internal.host.WakingTransport;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.OneSided;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.request.Observer;
import io.parley.internal.request.Tuning;
import io.parley.internal.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.event.Level;

/** Builds the endpoints that real threads drive. */
public final class Endpoints {
  /** For a node of an application's own cluster. */
  public static final int NO_RANK = -1;

  private Endpoints() {}

  /**
   * The endpoint of a rank of a launched job, or of one in this JVM. It takes over the back ends.
   */
  public static Endpoint open(
      Settings settings,
      Group world,
      int ranksOnHost,
      List<RemoteMemory> memories,
      Supplier<WakingTransport> transports) {
    Tuning tuning = settings.tuning(ranksOnHost);
    var oneSided = new OneSided(memories, settings.transfers, RemoteMemories::report);
    WakingTransport transport;
    try {
      transport = transports.get();
    } catch (RuntimeException failure) {
      oneSided.close();
      throw failure;
    }
    var driver = new ThreadDriver("parley-progress-" + world.rank(), transport, tuning.crowded());
    return new Endpoint(
        new Endpoint.Parts(
            ActorHost.standalone(),
            tuning,
            transport,
            oneSided,
            driver,
            observerFor(settings, transport, Level.DEBUG, world.rank()),
            settings.closeTimeout));
  }

  /**
   * The endpoint of a cluster node. It takes over the transport.
   *
   * @param rank its rank in a job across hosts, or {@link #NO_RANK}
   */
  public static Endpoint embedded(
      ActorHost host, Settings settings, WakingTransport transport, int rank) {
    Tuning tuning = settings.tuning(1);
    try {
      var oneSided =
          new OneSided(
              RemoteMemories.open(
                  settings, false, requireNonNull(transport.network()).bindAddress()),
              settings.transfers,
              RemoteMemories::report);
      // No launcher is there to kill a peer that stops in the middle of a put.
      if (tuning.rendezvous() != Tuning.Rendezvous.PUT) {
        oneSided.refusePuts();
      }
      var driver = new ThreadDriver("parley-progress", transport, tuning.crowded());
      return new Endpoint(
          new Endpoint.Parts(
              host,
              tuning,
              transport,
              oneSided,
              driver,
              observerFor(settings, transport, Level.WARN, rank),
              settings.closeTimeout));
    } catch (RuntimeException failure) {
      transport.close();
      throw failure;
    }
  }

  private static Observer observerFor(
      Settings settings, Transport transport, Level deathLevel, int rank) {
    return settings.traceDirectory.isEmpty() || rank == NO_RANK
        ? new Recorder(transport, deathLevel)
        : new Tracer(transport, deathLevel, Path.of(settings.traceDirectory), rank);
  }
}

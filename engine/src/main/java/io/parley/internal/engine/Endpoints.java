package io.parley.internal.engine;

import io.parley.internal.job.WakingTransport;
import io.parley.internal.protocol.Group;
import io.parley.internal.protocol.Observer;
import io.parley.internal.protocol.Tuning;
import io.parley.internal.remote.OneSided;
import io.parley.internal.remote.RemoteMemory;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.event.Level;

/** Builds the endpoints that real threads drive. */
public final class Endpoints {
  private Endpoints() {}

  /** The endpoint of a rank of a job on one host. It takes over the back ends. */
  public static Endpoint open(
      Settings settings,
      Group world,
      List<RemoteMemory> memories,
      Supplier<WakingTransport> transports) {
    Tuning tuning = settings.tuning(world.size());
    var oneSided = new OneSided(memories, settings.transfers, RemoteMemories::report);
    WakingTransport transport;
    try {
      transport = transports.get();
    } catch (RuntimeException failure) {
      oneSided.close();
      throw failure;
    }
    var driver =
        new ThreadDriver("parley-progress-" + world.rank(), transport.doorbell(), tuning.crowded());
    return new Endpoint(
        new Endpoint.Parts(
            ActorHost.standalone(),
            tuning,
            transport,
            oneSided,
            driver,
            observerFor(settings, world.rank()),
            new Recorder(transport, Level.DEBUG),
            settings.closeTimeout));
  }

  /** An endpoint in an application's actor system. It takes over the transport. */
  public static Endpoint embedded(
      ActorHost host, Settings settings, WakingTransport transport, Observer observer) {
    Tuning tuning = settings.tuning(1);
    try {
      var oneSided =
          new OneSided(
              RemoteMemories.open(settings, false), settings.transfers, RemoteMemories::report);
      // No launcher is there to kill a peer that stops in the middle of a put.
      if (tuning.rendezvous() != Tuning.Rendezvous.PUT) {
        oneSided.refusePuts();
      }
      var driver = new ThreadDriver("parley-progress", transport.doorbell(), tuning.crowded());
      return new Endpoint(
          new Endpoint.Parts(
              host,
              tuning,
              transport,
              oneSided,
              driver,
              observer,
              new Recorder(transport, Level.WARN),
              settings.closeTimeout));
    } catch (RuntimeException failure) {
      transport.close();
      throw failure;
    }
  }

  public static Observer observerFor(Settings settings, int rank) {
    return settings.traceDirectory.isEmpty()
        ? Observer.NONE
        : new Tracer(Path.of(settings.traceDirectory), rank);
  }
}

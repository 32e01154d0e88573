package io.parley.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.parley.Communicator;
import io.parley.internal.cluster.Assignment;
import io.parley.internal.cluster.ClusterRank;
import io.parley.internal.diagnostics.HangWatch;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.diagnostics.ThreadScanner;
import io.parley.internal.group.Group;
import io.parley.internal.host.HostTransport;
import io.parley.internal.host.InJvmHub;
import io.parley.internal.settings.Settings;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** This process as one rank of a launched job, or as a job by itself. */
public final class ProcessRank {
  private static final AtomicBoolean JOINED = new AtomicBoolean();

  private ProcessRank() {}

  public static Communicator init() {
    Settings settings = Settings.load(Map.of());
    Settings.Placement placement = settings.placement;
    Assignment assignment =
        placement != null ? null : Assignment.find(settings.assigned, System.getenv()).orElse(null);
    if (placement == null && assignment == null) {
      Group alone = Group.world(0, 1);
      Endpoint endpoint =
          Endpoints.open(
              settings,
              alone,
              RemoteMemories.open(settings, true),
              () -> new InJvmHub(1).transportOf(0));
      endpoint
          .driver()
          .watchWith(
              new HangWatch(
                  endpoint,
                  alone,
                  StallStore.inMemory(),
                  ThreadScanner.ofProcess(),
                  settings.hangReport));
      return Api.world(endpoint, alone);
    }
    if (JOINED.getAndSet(true)) {
      throw new IllegalStateException(
          "Parley.init() was called before; a process joins its job once, so pass that communicator"
              + " on");
    }
    if (placement == null) {
      return ClusterRank.join(requireNonNull(assignment), settings);
    }
    Group world = Group.world(placement.rank(), placement.size());
    Endpoint endpoint =
        Endpoints.open(
            settings,
            world,
            RemoteMemories.open(settings, false),
            () -> new HostTransport(placement, settings));
    endpoint
        .driver()
        .watchWith(
            new HangWatch(
                endpoint,
                world,
                StallStore.in(placement.jobDirectory()),
                ThreadScanner.ofProcess(),
                settings.hangReport));
    endpoint.teardown().closeAtExit();
    return Api.world(endpoint, world);
  }
}

package io.parley.internal.job;

import static java.util.Objects.requireNonNull;

import io.parley.internal.cluster.Assignment;
import io.parley.internal.cluster.ClusterRank;
import io.parley.internal.diagnostics.HangWatch;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.diagnostics.ThreadScanner;
import io.parley.internal.group.Group;
import io.parley.internal.host.HostTransport;
import io.parley.internal.host.InJvmHub;
import io.parley.internal.host.WakingTransport;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.RemoteMemories;
import io.parley.internal.settings.Settings;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** This process as one rank of a launched job, or as a job by itself. */
public final class ProcessRank {
  private static final AtomicBoolean JOINED = new AtomicBoolean();

  private ProcessRank() {}

  /** Throws {@link JobFailure} if a job across hosts cannot form. */
  public static Rank init() {
    Rank rank = join(Settings.load(Map.of()));
    rank.endpoint().teardown().openedHere();
    return rank;
  }

  private static Rank join(Settings settings) {
    Settings.Placement placement = settings.placement;
    Assignment assignment =
        placement != null ? null : Assignment.find(settings.assigned, System.getenv()).orElse(null);
    if (placement == null && assignment == null) {
      return open(
          settings, Group.world(0, 1), () -> new InJvmHub(1).transportOf(0), StallStore.inMemory());
    }
    if (JOINED.getAndSet(true)) {
      throw new IllegalStateException(
          "Parley.init() was called before; a process joins its job once, so pass that communicator"
              + " on");
    }
    if (placement == null) {
      return ClusterRank.join(requireNonNull(assignment), settings);
    }
    Rank rank =
        open(
            settings,
            Group.world(placement.rank(), placement.size()),
            () -> new HostTransport(placement, settings),
            StallStore.in(placement.jobDirectory()));
    rank.endpoint().teardown().closeAtExit();
    return rank;
  }

  private static Rank open(
      Settings settings, Group world, Supplier<WakingTransport> transport, StallStore stalls) {
    boolean alone = settings.placement == null;
    var rank =
        new Rank(
            Endpoints.open(settings, world, RemoteMemories.open(settings, alone), transport),
            world);
    HangWatch.install(rank, stalls, ThreadScanner.ofProcess(), settings.hangReport);
    return rank;
  }
}

package io.parley.internal.job;

import static java.util.Objects.requireNonNull;

import io.parley.internal.cluster.Assignment;
import io.parley.internal.cluster.ClusterRank;
import io.parley.internal.cluster.Slurm;
import io.parley.internal.diagnostics.HangWatch;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.diagnostics.ThreadScanner;
import io.parley.internal.group.Group;
import io.parley.internal.host.InJvmHub;
import io.parley.internal.host.JobDirectory;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.RemoteMemories;
import io.parley.internal.settings.Settings;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What {@code Parley.init()} joins: the job that this process or thread is a rank of, or else a job
 * of one.
 */
public final class ProcessRank {
  private static final AtomicBoolean JOINED = new AtomicBoolean();

  private static volatile @Nullable Supplier<Rank> joinAsThread;

  private static volatile IntConsumer jobEnder = _ -> {};

  private ProcessRank() {}

  /** In a process that is one rank under a launcher, this is how it has that end the job. */
  public static void endJobBy(IntConsumer ender) {
    jobEnder = ender;
  }

  /** In a JVM whose ranks are threads, this is how the calling one joins. */
  public static void hostThreads(Supplier<Rank> join) {
    joinAsThread = join;
  }

  /** Throws {@link JobFailure} if a job across hosts cannot form. */
  public static Rank init() {
    Supplier<Rank> asThread = joinAsThread;
    Rank rank = asThread != null ? asThread.get() : join(Settings.load(Map.of()));
    rank.endpoint().teardown().openedHere();
    return rank;
  }

  public static IllegalStateException joinedBefore() {
    return new IllegalStateException(
        "Parley.init() was called before; a process joins its job once, so pass that communicator"
            + " on");
  }

  private static Rank join(Settings settings) {
    Settings.Placement placement = settings.placement;
    Assignment assignment =
        placement != null ? null : Assignment.find(settings.assigned, System.getenv()).orElse(null);
    if (placement == null && assignment == null) {
      return alone(settings);
    }
    if (JOINED.getAndSet(true)) {
      throw joinedBefore();
    }
    if (placement == null) {
      if (new Slurm(System.getenv()).isInJob()) {
        // By this directory a child process knows, even after the close, that it is no task.
        Runtime.getRuntime()
            .addShutdownHook(new Thread(JobDirectory.create()::close, "parley-unmark"));
      }
      return ClusterRank.join(requireNonNull(assignment), settings);
    }
    Rank rank =
        new HostedRanks(placement.jobDirectory(), false)
            .join(placement.rank(), settings, ThreadScanner.ofProcess());
    rank.endpoint().teardown().closeAtExit();
    rank.endpoint().teardown().endJobBy(jobEnder);
    return rank;
  }

  private static Rank alone(Settings settings) {
    Group world = Group.world(0, 1);
    var rank =
        new Rank(
            Endpoints.open(
                settings,
                world,
                1,
                RemoteMemories.open(settings, true),
                () -> new InJvmHub(1).transportOf(0)),
            world);
    HangWatch.install(rank, StallStore.inMemory(), ThreadScanner.ofProcess(), settings.hangReport);
    return rank;
  }
}

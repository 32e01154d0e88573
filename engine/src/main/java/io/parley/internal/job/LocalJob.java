package io.parley.internal.job;

import io.parley.internal.diagnostics.HangWatch;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.diagnostics.ThreadScanner;
import io.parley.internal.group.Group;
import io.parley.internal.host.InJvmHub;
import io.parley.internal.host.JobDirectory;
import io.parley.internal.host.RankTransport;
import io.parley.internal.host.Site;
import io.parley.internal.host.WakingTransport;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.runtime.JobFailure;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.RemoteMemories;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A job whose ranks are threads of this JVM. */
public final class LocalJob {
  /** What each rank runs. */
  public interface Main {
    void run(Rank rank) throws Exception;
  }

  /** What the doctor or a test starts its jobs with, in place of the application's settings. */
  private record Setup(Settings settings, IntFunction<List<RemoteMemory>> memories) {
    Setup(Settings settings) {
      this(settings, _ -> RemoteMemories.open(settings, settings.link == Settings.LinkChoice.AUTO));
    }
  }

  private static final ScopedValue<Setup> SETUP = ScopedValue.newInstance();

  private final Setup setup = SETUP.isBound() ? SETUP.get() : new Setup(Settings.load(Map.of()));
  private final Settings settings = setup.settings;
  private final Main main;
  private final BiPredicate<Throwable, Throwable> explains;
  private final StallStore stalls = StallStore.inMemory();
  private final ThreadScanner scanner = ThreadScanner.fromNow();
  private final List<Thread> threads = new ArrayList<>();
  private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

  private LocalJob(Main main, BiPredicate<Throwable, Throwable> explains) {
    this.main = main;
    this.explains = explains;
  }

  /** Jobs that this thread starts during the call have these settings. */
  public static void with(Settings settings, Runnable call) {
    ScopedValue.where(SETUP, new Setup(settings)).run(call);
  }

  /** As {@link #with(Settings, Runnable)}, and each of their ranks has these back ends. */
  public static void with(
      Settings settings, IntFunction<List<RemoteMemory>> memories, Runnable call) {
    ScopedValue.where(SETUP, new Setup(settings, memories)).run(call);
  }

  /**
   * Returns when every rank has ended, and throws the first failure; a checked one as the cause of
   * a {@link JobFailure}.
   *
   * @param explains whether a later failure is the cause of the first, and so takes its place
   */
  public static void run(int ranks, Main main, BiPredicate<Throwable, Throwable> explains) {
    var job = new LocalJob(main, explains);
    Settings settings = job.settings;
    if (ranks < 1 || ranks > Settings.MAX_RANKS) {
      throw new IllegalArgumentException(
          "a job has 1 to " + Settings.MAX_RANKS + " ranks, not " + ranks);
    }
    if (settings.link == Settings.LinkChoice.AUTO) {
      var hub = new InJvmHub(ranks);
      job.run(ranks, hub::transportOf);
    } else {
      Site site = Site.alone(ranks);
      try (JobDirectory directory = JobDirectory.create(site, false)) {
        job.run(ranks, rank -> new RankTransport(directory.path(), site, rank, settings, null));
      }
    }
    Throwable thrown = job.firstFailure.get();
    if (thrown != null) {
      addCallerTo(thrown);
    }
    switch (thrown) {
      case null -> {}
      case RuntimeException failure -> throw failure;
      case Error failure -> throw failure;
      case Throwable failure -> throw new JobFailure("a rank threw " + failure, failure);
    }
  }

  /**
   * Continues a rank's trace with this thread's. {@code java Program.java} cuts its own frames off
   * the end, and loses an exception that has fewer.
   */
  private static void addCallerTo(Throwable thrown) {
    thrown.setStackTrace(
        Stream.concat(
                Stream.of(thrown.getStackTrace()),
                Stream.of(new Throwable().getStackTrace()).skip(1))
            .toArray(StackTraceElement[]::new));
  }

  private void run(int ranks, IntFunction<WakingTransport> transports) {
    var endpoints = new ArrayList<Endpoint>();
    try {
      for (int rank = 0; rank < ranks; rank++) {
        Group world = Group.world(rank, ranks);
        Endpoint endpoint =
            Endpoints.open(
                settings,
                world,
                ranks,
                setup.memories.apply(rank),
                () -> transports.apply(world.rank()));
        endpoints.add(endpoint);
        var own = new Rank(endpoint, world);
        HangWatch.install(own, stalls, scanner, settings.hangReport);
        threads.add(Thread.ofPlatform().name("parley-rank-" + rank).unstarted(() -> runRank(own)));
      }
      // Under the lock, so that a rank that fails at once interrupts those yet to start too.
      synchronized (threads) {
        threads.forEach(Thread::start);
      }
      for (Thread thread : threads) {
        thread.join();
      }
    } catch (InterruptedException interrupt) {
      fail(new JobFailure("interrupted while the ranks were running", interrupt));
      Thread.currentThread().interrupt();
    } finally {
      endpoints.forEach(endpoint -> endpoint.teardown().abort("was stopped"));
      threads.forEach(Threads::joinUninterruptibly);
    }
  }

  private void runRank(Rank rank) {
    Endpoint endpoint = rank.endpoint();
    try {
      main.run(rank);
      endpoint.teardown().closeAndWait();
    } catch (Throwable failure) {
      boolean first = firstFailure.compareAndSet(null, failure);
      endpoint.teardown().abort("threw " + failure);
      if (first) {
        failure.addSuppressed(new ThrownBy(rank.world().rank()));
        stopOthers();
      } else {
        Throwable effect = firstFailure.get();
        if (effect != null
            && explains.test(failure, effect)
            && firstFailure.compareAndSet(effect, failure)) {
          failure.addSuppressed(new ThrownBy(rank.world().rank()));
          failure.addSuppressed(effect);
        }
      }
    }
  }

  private void fail(Throwable failure) {
    firstFailure.compareAndSet(null, failure);
    threads.forEach(Thread::interrupt);
  }

  /**
   * Ranks that wait for the failed one end by themselves. The rest get a moment, then an interrupt.
   */
  private void stopOthers() {
    long deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(2);
    synchronized (threads) {
      for (Thread other : threads) {
        try {
          if (other != Thread.currentThread()
              && !other.join(Duration.ofNanos(deadlineNs - System.nanoTime()))) {
            other.interrupt();
          }
        } catch (InterruptedException _) {
          other.interrupt();
        }
      }
    }
  }

  /** Adds the rank to a stack trace. */
  private static final class ThrownBy extends RuntimeException {
    private static final long serialVersionUID = 1;

    ThrownBy(int rank) {
      super("thrown by rank " + rank, null, false, false);
    }
  }
}

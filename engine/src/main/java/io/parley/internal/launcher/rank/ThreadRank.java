package io.parley.internal.launcher.rank;

import io.parley.internal.diagnostics.ThreadScanner;
import io.parley.internal.job.ProcessRank;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.Teardown;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Threads;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A rank that is a thread, and those that it starts. It lives and ends as a process would.
 * Thread-safe.
 */
final class ThreadRank {
  private static final InheritableThreadLocal<@Nullable ThreadRank> INHERITED =
      new InheritableThreadLocal<>();
  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private static final int SIGTERM_STATUS = 143;

  final int number;
  final RankStreams streams;
  final RankHooks hooks = new RankHooks();

  private final ThreadRanks job;
  private final ThreadGroup group;
  private final AtomicBoolean joining = new AtomicBoolean();
  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile @Nullable Teardown teardown;

  ThreadRank(ThreadRanks job, int number, ThreadGroup parent, RankStreams streams) {
    this.job = job;
    this.number = number;
    this.group = new ThreadGroup(parent, "rank " + number);
    this.streams = streams;
  }

  /** The rank that started the calling thread or, in a shared pool, whose code it runs. */
  static @Nullable ThreadRank current() {
    ThreadRank inherited = INHERITED.get();
    return inherited != null
        ? inherited
        : WALKER
            .walk(
                frames ->
                    frames
                        .flatMap(
                            frame ->
                                Stream.ofNullable(
                                    frame.getDeclaringClass().getClassLoader()
                                            instanceof RankLoader loader
                                        ? loader.rank
                                        : null))
                        .findFirst())
            .orElse(null);
  }

  void start(ProgramClasses classes, String mainClass, String[] arguments) {
    Thread main =
        Thread.ofPlatform()
            .group(group)
            .name("parley-rank-" + number)
            .unstarted(() -> run(mainClass, arguments.clone()));
    main.setContextClassLoader(new RankLoader(classes, this));
    main.start();
  }

  Rank join() {
    Settings settings = Settings.load(Map.of());
    if (joining.getAndSet(true)) {
      throw ProcessRank.joinedBefore();
    }
    Rank rank = job.hosted.join(number, settings, ThreadScanner.ofGroup(group));
    teardown = rank.endpoint().teardown();
    rank.endpoint().teardown().endJobBy(this::abort);
    return rank;
  }

  /** As {@link System#exit}, it never returns. */
  void exit(int status) {
    if (shutDown(status)) {
      end(status);
    }
    parkForEver();
  }

  void halt(int status) {
    Teardown joined = teardown;
    if (joined != null) {
      joined.abort("exited with status " + status + " without closing its communicator");
    }
    end(status);
    parkForEver();
  }

  boolean isRunning() {
    return !ended.isDone();
  }

  /** The whole JVM is shutting down, as on SIGTERM. */
  void stop() {
    INHERITED.set(this);
    if (!shutDown(SIGTERM_STATUS)) {
      boolean _ = ended.join();
    }
    streams.close();
  }

  private void run(String mainClass, String[] arguments) {
    INHERITED.set(this);
    int status = 0;
    try {
      MainMethod.of(mainClass).invoke(arguments);
      Thread.currentThread().setName("parley-exit-" + number); // It can send no more.
      while (others().anyMatch(thread -> !thread.isDaemon())) {
        others().filter(thread -> !thread.isDaemon()).forEach(Threads::joinUninterruptibly);
      }
    } catch (Throwable thrown) {
      status = 1;
      job.files.add(number, thrown);
    } finally {
      if (shutDown(status)) {
        end(status);
      }
    }
  }

  private void abort(int status) {
    streams.out.flush();
    streams.err.flush();
    streams.close();
    halt(job.files.addAbort(number, status));
  }

  /**
   * Returns false if another thread was first. A rank that is failing does not keep its peers
   * waiting for its hooks.
   */
  private boolean shutDown(int status) {
    if (!hooks.start()) {
      return false;
    }
    if (status == 0 || status == SIGTERM_STATUS) {
      hooks.await();
    }
    Teardown joined = teardown;
    if (joined != null) {
      if (status != 0) {
        joined.noteFailing();
      }
      joined.closeAndWait();
    }
    hooks.await();
    return true;
  }

  private void end(int status) {
    if (ended.complete(true)) {
      streams.close();
      // No thread can be killed. Those named for Parley may serve other ranks too.
      others()
          .filter(thread -> !thread.getName().matches("parley-(?!rank-).*"))
          .forEach(Thread::interrupt);
      if (teardown == null) {
        job.hosted.reportAbsence(number, status);
      }
      job.ended(number, status & 0xff);
    }
  }

  private Stream<Thread> others() {
    var threads = new Thread[2 * group.activeCount() + 16];
    return Arrays.stream(threads, 0, group.enumerate(threads))
        .filter(thread -> thread != Thread.currentThread());
  }

  private static void parkForEver() {
    Thread.currentThread().setName("parley-exited");
    while (true) {
      Thread.interrupted();
      LockSupport.park();
    }
  }
}

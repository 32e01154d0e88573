package io.parley.internal.diagnostics;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Finds a thread of the application that is not waiting in Parley, and so could still send. */
public final class ThreadScanner {
  /** The ids of the threads, of any rank in this JVM, that wait with no time limit. */
  static final Set<Long> WAITING = ConcurrentHashMap.newKeySet();

  /**
   * Parley's, Pekko's, the JVM's and a test runner's own. Ranks and callbacks run the application's
   * code.
   */
  private static final Pattern HELPER =
      Pattern.compile(
          "parley-(?!rank-|callback).*|DestroyJavaVM|Common-Cleaner|Cleaner-\\d+"
              + "|VirtualThread-unblocker|(Read-|Write-|Master|Sub)Poller.*|(JFR|RMI|JMX) .*"
              + "|JNI_Attach.*|surefire-.*|junit-jupiter-timeout-watcher");

  private static final Pattern TEST_RUNNER =
      Pattern.compile(
          "(org\\.(junit|testng|gradle|apache\\.maven|eclipse\\.jdt)|com\\.intellij)\\..*");

  private final long firstOwnId;

  private final Predicate<ThreadGroup> counts;

  private ThreadScanner(long firstOwnId, Predicate<ThreadGroup> counts) {
    this.counts = counts;
    this.firstOwnId = firstOwnId;
  }

  /** For a process that is one rank. */
  public static ThreadScanner ofProcess() {
    return new ThreadScanner(0, _ -> true);
  }

  /** For a rank whose threads are in this group. Those of the groups beside it are other ranks'. */
  public static ThreadScanner ofGroup(ThreadGroup own) {
    ThreadGroup ranks = own.getParent();
    return new ThreadScanner(0, group -> own.parentOf(group) || !ranks.parentOf(group));
  }

  /**
   * For ranks inside another program, whose threads so far do not count while only another thread
   * could wake them.
   */
  public static ThreadScanner fromNow() {
    return new ThreadScanner(Thread.ofVirtual().unstarted(() -> {}).threadId(), _ -> true);
  }

  /** Names a thread or task that could still send, if there is any. */
  Optional<String> findFreeThread() {
    if (ForkJoinPool.commonPool().getDelayedTaskCount() > 0
        || !ForkJoinPool.commonPool().isQuiescent()) {
      return Optional.of("a task of the common pool");
    }
    try {
      Optional<String> platform = findFree(ThreadSample.ofPlatformThreads(counts));
      return platform.isPresent() ? platform : findFree(ThreadSample.ofVirtualThreads());
    } catch (IOException | RuntimeException | LinkageError _) {
      return Optional.of("some virtual thread");
    }
  }

  private Optional<String> findFree(List<ThreadSample> threads) {
    return threads.stream().filter(this::isFree).map(ThreadSample::label).findFirst();
  }

  private boolean isFree(ThreadSample thread) {
    return !WAITING.contains(thread.id())
        && !HELPER.matcher(thread.name()).matches()
        && !TEST_RUNNER.matcher(thread.innermostCallOutsideJdk()).matches()
        && !thread.isIdleWorker()
        && (thread.id() >= firstOwnId || !thread.needsAnotherThread());
  }
}

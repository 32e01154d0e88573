package io.parley.internal.diagnostics;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.regex.Pattern;

/** Finds a thread of the application that is not waiting in Parley, and so could still send. */
public final class ThreadCensus {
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

  private ThreadCensus(long firstOwnId) {
    this.firstOwnId = firstOwnId;
  }

  /** For a process that is one rank. */
  public static ThreadCensus ofProcess() {
    return new ThreadCensus(0);
  }

  /**
   * For ranks inside another program, whose threads so far do not count while only another thread
   * could wake them.
   */
  public static ThreadCensus fromNow() {
    return new ThreadCensus(Thread.ofVirtual().unstarted(() -> {}).threadId());
  }

  /** The name of one, if there is any. */
  Optional<String> findFreeThread() {
    if (ForkJoinPool.commonPool().getDelayedTaskCount() > 0
        || !ForkJoinPool.commonPool().isQuiescent()) {
      return Optional.of("a task of the common pool");
    }
    try {
      Optional<String> platform = findFree(Sighting.ofPlatformThreads());
      return platform.isPresent() ? platform : findFree(Sighting.ofVirtualThreads());
    } catch (IOException | RuntimeException | LinkageError _) {
      return Optional.of("some virtual thread");
    }
  }

  private Optional<String> findFree(List<Sighting> threads) {
    return threads.stream().filter(this::isFree).map(Sighting::label).findFirst();
  }

  private boolean isFree(Sighting thread) {
    return !WAITING.contains(thread.id())
        && !HELPER.matcher(thread.name()).matches()
        && !TEST_RUNNER.matcher(thread.innermostCallOutsideJdk()).matches()
        && !thread.isIdleWorker()
        && (thread.id() >= firstOwnId || !thread.needsAnotherThread());
  }
}

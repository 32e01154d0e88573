package io.parley.internal.diagnostics;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.agrona.IoUtil;
import org.jspecify.annotations.Nullable;

/**
 * What a thread was doing at one moment.
 *
 * @param calls each a class and a method, the innermost first
 */
record ThreadSample(long id, String name, Thread.State state, List<String> calls) {
  private static final Pattern VIRTUAL =
      Pattern.compile("^#(\\d+) \"(.*)\" virtual (\\w+).*+((?:\\R .*+)*+)", Pattern.MULTILINE);
  private static final Pattern CALL = Pattern.compile("at (?:\\S*/)?([^\\s(]+)\\(");
  private static final Pattern JDK = Pattern.compile("(java|jdk|sun)\\..*");

  /** Without the JVM's own, and those that only carry virtual threads. */
  static List<ThreadSample> ofPlatformThreads(Predicate<ThreadGroup> counts) {
    return Thread.getAllStackTraces().entrySet().stream()
        .filter(entry -> belongs(entry.getKey().getThreadGroup(), counts))
        .map(entry -> of(entry.getKey(), entry.getValue()))
        .toList();
  }

  /** Only a thread dump lists them, and it goes only to a file. */
  static List<ThreadSample> ofVirtualThreads() throws IOException {
    Path directory = Files.createTempDirectory("parley-threads-").toAbsolutePath();
    try {
      Path dump = directory.resolve("dump");
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
      return VIRTUAL.matcher(Files.readString(dump)).results().map(ThreadSample::of).toList();
    } finally {
      IoUtil.delete(directory.toFile(), true);
    }
  }

  String label() {
    return name.isEmpty() ? "thread #" + id : "thread \"" + name + "\"";
  }

  /** Empty if there is none. */
  String innermostCallOutsideJdk() {
    return calls.stream().filter(JDK.asMatchPredicate().negate()).findFirst().orElse("");
  }

  /** Whether it is part of an executor that has no task, now or for later. */
  boolean isIdleWorker() {
    if (isIn("java.util.concurrent.DelayScheduler.")
        || isIn("java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue.")) {
      return state == Thread.State.WAITING;
    }
    return (state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING)
        && (isIn("java.util.concurrent.ThreadPoolExecutor.getTask")
            || isIn("java.util.concurrent.ForkJoinPool.awaitWork"));
  }

  /** Whether neither time nor input would wake it. A virtual thread parks to wait for input. */
  boolean needsAnotherThread() {
    return state == Thread.State.WAITING && !isIn("sun.nio.ch.");
  }

  private boolean isIn(String prefix) {
    return calls.stream().anyMatch(call -> call.startsWith(prefix));
  }

  /** A thread that has just ended has no group. */
  private static boolean belongs(@Nullable ThreadGroup group, Predicate<ThreadGroup> counts) {
    return group == null
        || (group.getParent() != null
            && !group.getName().equals("CarrierThreads")
            && counts.test(group));
  }

  private static ThreadSample of(Thread thread, StackTraceElement[] stack) {
    return new ThreadSample(
        thread.threadId(),
        thread.getName(),
        thread.getState(),
        Arrays.stream(stack)
            .map(frame -> frame.getClassName() + "." + frame.getMethodName())
            .toList());
  }

  private static ThreadSample of(MatchResult dumped) {
    return new ThreadSample(
        Long.parseLong(dumped.group(1)),
        dumped.group(2),
        Thread.State.valueOf(dumped.group(3)),
        CALL.matcher(dumped.group(4)).results().map(call -> call.group(1)).toList());
  }
}

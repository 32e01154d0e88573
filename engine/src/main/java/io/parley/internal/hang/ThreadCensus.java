package io.parley.internal.hang;

import com.sun.management.HotSpotDiagnosticMXBean;
import io.parley.internal.job.Hmac;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ForkJoinPool;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds a thread of the application that is not waiting in Parley, and so could still send. */
public final class ThreadCensus {
  /** Threads of any rank in this JVM that wait with no time limit. */
  static final Set<Thread> WAITING = ConcurrentHashMap.newKeySet();

  /** Parley's, Pekko's and the JVM's own. Ranks and callbacks run the application's code. */
  private static final Pattern HELPER =
      Pattern.compile(
          "parley-(?!rank-|callback).*|DestroyJavaVM|Common-Cleaner|Cleaner-\\d+|process"
              + " reaper.*|VirtualThread-unblocker|(Read|Write|Master)-?Poller.*|JFR .*|RMI .*|JMX"
              + " .*|JNI_Attach.*");

  private static final Pattern VIRTUAL = Pattern.compile("#(\\d+) \"(.*)\" virtual.*");

  private final Set<Thread> bystanders;

  private ThreadCensus(Set<Thread> bystanders) {
    this.bystanders = bystanders;
  }

  /** For a process that is one rank. */
  public static ThreadCensus ofProcess() {
    return new ThreadCensus(Set.of());
  }

  /** For ranks inside another program, whose threads so far count only while they run or sleep. */
  public static ThreadCensus fromNow() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    var threads = new Thread[2 * root.activeCount() + 16];
    return new ThreadCensus(Set.copyOf(Arrays.asList(threads).subList(0, root.enumerate(threads))));
  }

  /** The name of one, if there is any. */
  Optional<String> findFreeThread() {
    if (ForkJoinPool.commonPool().getDelayedTaskCount() > 0
        || !ForkJoinPool.commonPool().isQuiescent()) {
      return Optional.of("a task of the common pool");
    }
    Map<Thread, StackTraceElement[]> threads = Thread.getAllStackTraces();
    return threads.entrySet().stream()
        .filter(entry -> isFree(entry.getKey(), entry.getValue()))
        .map(entry -> "thread \"" + entry.getKey().getName() + "\"")
        .findFirst()
        .or(
            () ->
                threads.keySet().stream()
                        .anyMatch(thread -> thread.getName().equals("VirtualThread-unblocker"))
                    ? findVirtual()
                    : Optional.empty());
  }

  private boolean isFree(Thread thread, StackTraceElement[] stack) {
    ThreadGroup group = thread.getThreadGroup();
    boolean idleWorker =
        Arrays.stream(stack)
            .anyMatch(
                frame ->
                    frame.getClassName().equals(ForkJoinPool.class.getName())
                        && frame.getMethodName().equals("awaitWork"));
    boolean poolPart =
        stack.length > 0 && stack[stack.length - 1].getClassName().endsWith(".DelayScheduler");
    if (WAITING.contains(thread)
        || group == null
        || group.getParent() == null
        || group.getName().equals("CarrierThreads")
        || idleWorker
        || poolPart
        || HELPER.matcher(thread.getName()).matches()) {
      return false;
    }
    return !bystanders.contains(thread)
        || (stack.length > 0
            && (stack[0].getMethodName().startsWith("sleep")
                || (thread.getState() == Thread.State.RUNNABLE && !stack[0].isNativeMethod())));
  }

  /** Only a thread dump lists virtual threads. */
  private static Optional<String> findVirtual() {
    Path dump =
        Path.of(System.getProperty("java.io.tmpdir"), "parley-threads-" + Hmac.newKey())
            .toAbsolutePath();
    Set<String> waiting =
        WAITING.stream()
            .map(thread -> Long.toString(thread.threadId()))
            .collect(Collectors.toSet());
    try {
      ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
          .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
      try (Stream<String> lines = Files.lines(dump)) {
        return lines
            .map(VIRTUAL::matcher)
            .filter(
                line ->
                    line.matches()
                        && !waiting.contains(line.group(1))
                        && !HELPER.matcher(line.group(2)).matches())
            .map(line -> "virtual thread #" + line.group(1))
            .findFirst();
      } finally {
        Files.deleteIfExists(dump);
      }
    } catch (IOException | RuntimeException | LinkageError _) {
      return Optional.of("some virtual thread");
    }
  }
}

package io.parley.internal.runtime;

import io.parley.internal.runtime.FailurePaths.Call;
import java.lang.StackWalker.StackFrame;
import java.lang.management.ManagementFactory;
import java.util.List;

/**
 * A thread's calls at one moment. Java does not tell {@code close()} that an exception is on its
 * way out, and a close that waits for peers would hold that exception back, perhaps for ever. The
 * callers' code does tell. Wherever it leaves a doubt, a close counts as one in good order.
 */
public final class CallStack {
  /** For a resource that no thread of the program opened. */
  public static final CallStack NONE = new CallStack(0, List.of());

  private static final StackWalker WALKER =
      StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);

  private final long threadId;
  private final List<StackFrame> frames;

  private CallStack(long threadId, List<StackFrame> frames) {
    this.threadId = threadId;
    this.frames = frames;
  }

  public static CallStack here() {
    return new CallStack(Thread.currentThread().threadId(), WALKER.walk(all -> all.toList()));
  }

  /**
   * Whether an exception is passing through the calling thread, other than those that already were
   * when this was taken. Code that runs during a failure may open and close things in good order.
   */
  public boolean isUnwindingSince() {
    CallStack now = here();
    int failing = now.failingFrames();
    return failing > 0 && (now.threadId != threadId || failing > failingFrames());
  }

  private int failingFrames() {
    int count = 0;
    for (int i = 1; i < frames.size(); i++) {
      count += isFailing(frames.get(i), frames.get(i - 1).getMethodName()) ? 1 : 0;
    }
    return count;
  }

  private static boolean isFailing(StackFrame frame, String callee) {
    Class<?> type = frame.getDeclaringClass();
    // Reading these would take time, and they close nothing of the program's on failure.
    if (type.getClassLoader() == null || CallSite.isParleys(type.getName())) {
      return false;
    }
    int line = Math.max(-1, frame.getLineNumber());
    List<Call> onLine =
        FailurePaths.callsIn(frame).stream().filter(call -> call.line() == line).toList();
    if (onLine.stream().noneMatch(Call::failing)) {
      return false;
    }
    List<Call> candidates =
        onLine.stream().filter(call -> call.bytecodeIndex() == frame.getByteCodeIndex()).toList();
    // An agent, such as a coverage tool, moves the code that it loads, but keeps its lines.
    if (candidates.isEmpty() || Agents.PRESENT) {
      candidates = onLine.stream().filter(call -> call.callee().equals(callee)).toList();
    }
    return !candidates.isEmpty() && candidates.stream().allMatch(Call::failing);
  }

  /** A class of its own, since asking takes a while and is seldom needed. */
  private static final class Agents {
    static final boolean PRESENT =
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
            .anyMatch(argument -> argument.startsWith("-javaagent:"));
  }
}

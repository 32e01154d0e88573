package io.parley.internal.runtime;

import java.util.Iterator;
import java.util.List;
import java.util.function.Function;

/**
 * Where a user's code called Parley.
 *
 * @param method the method called, such as "isend"
 * @param place as in a stack trace, so that an IDE links it
 */
public record CallSite(String method, String place) {
  private static final StackWalker WALKER = StackWalker.getInstance();

  public static CallSite here() {
    return WALKER.walk(
        frames ->
            of(
                frames.iterator(),
                StackWalker.StackFrame::getClassName,
                StackWalker.StackFrame::toStackTraceElement));
  }

  public static CallSite of(StackTraceElement[] stack) {
    return of(List.of(stack).iterator(), StackTraceElement::getClassName, frame -> frame);
  }

  @Override
  public String toString() {
    return method + " at " + place;
  }

  private static <F> CallSite of(
      Iterator<F> frames, Function<F, String> classOf, Function<F, StackTraceElement> describe) {
    F callee = null;
    while (frames.hasNext()) {
      F frame = frames.next();
      String name = classOf.apply(frame);
      if (isParleys(name)) {
        callee = frame;
      } else if (!name.startsWith("java.") && !name.startsWith("jdk.")) {
        StackTraceElement caller = describe.apply(frame);
        String method = callee == null ? "a wait" : describe.apply(callee).getMethodName();
        return new CallSite(
            method,
            "%s.%s(%s:%s)"
                .formatted(
                    name, caller.getMethodName(), caller.getFileName(), caller.getLineNumber()));
      }
    }
    return new CallSite("close", "the end of the program");
  }

  static boolean isParleys(String className) {
    String packageName = className.substring(0, Math.max(0, className.lastIndexOf('.')));
    return packageName.equals("io.parley")
        || packageName.equals("mpi")
        || packageName.startsWith("io.parley.internal.")
        || packageName.equals("io.parley.testkit.internal");
  }
}

package io.parley.internal.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Sleeps on a 32-bit word of memory that processes share. */
public final class Futex {
  private static final long SYS_FUTEX = System.getProperty("os.arch").equals("amd64") ? 202 : 98;
  private static final long WAIT = 0;
  private static final long WAKE = 1;
  private static final long NANOS_PER_SECOND = 1_000_000_000;
  private static final MethodHandle SYSCALL =
      Libc.bind(
          "syscall",
          FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS),
          Linker.Option.firstVariadicArg(1));

  private Futex() {}

  /** Returns at once unless the word holds {@code expected}. May return early. */
  public static void await(MemorySegment word, int expected, long timeoutNs) {
    try (Arena arena = Arena.ofConfined()) {
      call(
          word,
          WAIT,
          expected,
          arena.allocateFrom(
              JAVA_LONG, timeoutNs / NANOS_PER_SECOND, timeoutNs % NANOS_PER_SECOND));
    }
  }

  public static void wakeAll(MemorySegment word) {
    call(word, WAKE, Integer.MAX_VALUE, MemorySegment.NULL);
  }

  private static void call(MemorySegment word, long operation, long value, MemorySegment timeout) {
    try {
      // Every error means "look again", which callers do anyway.
      long _ = (long) SYSCALL.invokeExact(SYS_FUTEX, word, operation, value, timeout);
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    }
  }
}

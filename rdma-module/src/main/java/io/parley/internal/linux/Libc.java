package io.parley.internal.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Optional;
import java.util.Set;

/** Binds C library functions, and reads their errors. */
public final class Libc {
  /** Room for a call's {@code errno}: the first argument of each handle from {@link #bind}. */
  public static final MemoryLayout CALL_STATE = Linker.Option.captureStateLayout();

  private static final long ERRNO =
      CALL_STATE.byteOffset(MemoryLayout.PathElement.groupElement("errno"));

  private Libc() {}

  /** Whether this is a system whose calls and constants Parley knows. */
  public static boolean isAvailable() {
    return Linux.isPresent() && Set.of("amd64", "aarch64").contains(System.getProperty("os.arch"));
  }

  /** Why a function that not every C library has cannot be called, if so, as in "needs Linux". */
  public static Optional<String> lackOf(String function) {
    if (!isAvailable()) {
      return Optional.of("needs Linux on x86-64 or AArch64");
    }
    return Linker.nativeLinker().defaultLookup().find(function).isPresent()
        ? Optional.empty()
        : Optional.of(
            "needs " + function + ", which this C library lacks; use glibc 2.27 or later");
  }

  public static MethodHandle bind(String name, FunctionDescriptor signature) {
    return bind(name, signature, Linker.Option.captureCallState("errno"));
  }

  public static int errno(MemorySegment callState) {
    return callState.get(JAVA_INT, ERRNO);
  }

  /** As in "Operation not permitted". */
  public static String describe(int errno) {
    try {
      var text = (MemorySegment) Strerror.HANDLE.invokeExact(errno);
      return text.reinterpret(Integer.MAX_VALUE).getString(0);
    } catch (Throwable thrown) {
      throw unchecked(thrown);
    }
  }

  /** For {@code throw unchecked(thrown)} around a downcall, which has no checked exceptions. */
  public static RuntimeException unchecked(Throwable thrown) {
    if (thrown instanceof Error error) {
      throw error;
    }
    return thrown instanceof RuntimeException unchecked ? unchecked : new RuntimeException(thrown);
  }

  static MethodHandle bind(String name, FunctionDescriptor signature, Linker.Option option) {
    if (!isAvailable()) {
      throw new IllegalStateException(name + " needs Linux on x86-64 or AArch64");
    }
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature, option);
  }

  private static final class Strerror {
    static final MethodHandle HANDLE =
        bind("strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT), Linker.Option.critical(false));
  }
}

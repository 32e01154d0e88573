package io.parley.samples.launcher;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Runs a command in which {@code process_vm_readv} is denied, as some containers' filters do. */
final class WithoutCma {
  private static final int PR_SET_NO_NEW_PRIVS = 38;
  private static final int PR_SET_SECCOMP = 22;
  private static final long SECCOMP_MODE_FILTER = 2;

  private WithoutCma() {}

  static void main(String[] command) throws Throwable {
    long processVmReadv = System.getProperty("os.arch").equals("amd64") ? 310 : 270;
    Linker linker = Linker.nativeLinker();
    MethodHandle prctl =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("prctl"),
            FunctionDescriptor.of(JAVA_INT, JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG),
            Linker.Option.firstVariadicArg(1));
    MemorySegment filter =
        Arena.global()
            .allocateFrom(
                JAVA_LONG,
                instruction(0x20, 0, 0), // Load the call's number.
                instruction(0x15, 1, processVmReadv), // Skip one unless it is this.
                instruction(0x06, 0, 0x50001), // Fail with EPERM.
                instruction(0x06, 0, 0x7fff0000)); // Allow.
    MemorySegment program = Arena.global().allocateFrom(JAVA_LONG, 4, filter.address());
    if ((int) prctl.invokeExact(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) != 0
        || (int) prctl.invokeExact(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program.address(), 0L, 0L)
            != 0) {
      throw new IllegalStateException("this kernel takes no seccomp filter");
    }
    // The filter is this thread's, and its children's.
    System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
  }

  private static long instruction(long code, long skipIfFalse, long operand) {
    return code | (skipIfFalse << 24) | (operand << 32);
  }
}

package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.linux.Libc;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Follows C pointers and calls through them: most of libfabric is tables of functions. */
final class Native {
  /** The whole address space, so that an offset is an address. */
  static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  /** More than any struct that we fill, since later versions of the library read further. */
  static final long STRUCT_BYTES = 256;

  private static final long FID_OPS = 16;
  private static final long OPS_CLOSE = 8;
  private static final long OPS_BIND = 16;
  private static final long OPS_CONTROL = 24;
  private static final long FI_ENABLE = 6;
  private static final int MOST_ARGUMENTS = 9;

  /**
   * One shape serves every call: all arguments are integers or pointers, and on x86-64 and AArch64
   * each has a register or stack slot of its own, and a callee ignores any beyond its last.
   */
  private static final MethodHandle CALL =
      Linker.nativeLinker()
          .downcallHandle(
              FunctionDescriptor.of(
                  JAVA_LONG,
                  Stream.generate(() -> JAVA_LONG)
                      .limit(MOST_ARGUMENTS)
                      .toArray(MemoryLayout[]::new)));

  private Native() {}

  static long word(long address) {
    return MEMORY.get(JAVA_LONG, address);
  }

  /** Of a function that returns an {@code int}, only the low half counts. */
  static long call(long function, long... arguments) {
    long[] all = Arrays.copyOf(arguments, MOST_ARGUMENTS);
    try {
      return (long)
          CALL.invokeExact(
              MemorySegment.ofAddress(function),
              all[0],
              all[1],
              all[2],
              all[3],
              all[4],
              all[5],
              all[6],
              all[7],
              all[8]);
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    }
  }

  /** The function at an offset in the table that a field of the object points to. */
  static long function(long object, long table, long entry) {
    return word(word(object + table) + entry);
  }

  /** Calls a function of the form {@code open(parent, attributes, &child, context)}. */
  static long open(String name, long function, long parent, long attributes)
      throws FabricException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment child = arena.allocate(JAVA_LONG);
      FabricException.check(name, call(function, parent, attributes, child.address(), 0));
      return child.get(JAVA_LONG, 0);
    }
  }

  static void bind(long fid, long other, long flags) throws FabricException {
    FabricException.check("fi_bind", call(function(fid, FID_OPS, OPS_BIND), fid, other, flags));
  }

  static void enable(long fid) throws FabricException {
    FabricException.check(
        "fi_enable", call(function(fid, FID_OPS, OPS_CONTROL), fid, FI_ENABLE, 0));
  }

  /** Closes each that is not null, in this order. */
  static void close(long... fids) {
    for (long fid : fids) {
      int status = fid == 0 ? 0 : (int) call(function(fid, FID_OPS, OPS_CLOSE), fid);
      if (status < 0) {
        LoggerFactory.getLogger(LibfabricMemory.class)
            .warn("libfabric could not close an object: {}", FabricException.describe(-status));
      }
    }
  }
}

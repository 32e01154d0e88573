package io.parley.internal.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** Builds and makes one {@code process_vm_readv} call. */
public final class VectoredRead {
  private static final long IOVEC_BYTES = 16;
  private static final int EFAULT = 14;

  /**
   * The function ignores the last argument. Passing it keeps its arena open during the call, which
   * raw addresses in a vector would not.
   */
  private static final MethodHandle READV =
      Libc.bind(
          "process_vm_readv",
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));

  private final MemorySegment local;
  private final MemorySegment remote;
  private final MemorySegment callState;
  private long parts;
  private long bytes;

  public VectoredRead(Arena arena, int maxParts) {
    local = arena.allocate(maxParts * IOVEC_BYTES, IOVEC_BYTES);
    remote = arena.allocate(maxParts * IOVEC_BYTES, IOVEC_BYTES);
    callState = arena.allocate(Libc.CALL_STATE);
  }

  /** Parts are read in the order added. */
  public void add(long localAddress, long remoteAddress, long length) {
    local.setAtIndex(JAVA_LONG, 2 * parts, localAddress);
    local.setAtIndex(JAVA_LONG, 2 * parts + 1, length);
    remote.setAtIndex(JAVA_LONG, 2 * parts, remoteAddress);
    remote.setAtIndex(JAVA_LONG, 2 * parts + 1, length);
    parts++;
    bytes += length;
  }

  /**
   * Reads all parts, and forgets them.
   *
   * @param guard shares its arena with every local part that another thread could close
   * @return what went wrong, or null
   * @throws IllegalStateException if that arena is closed
   */
  public @Nullable String read(int pid, MemorySegment guard) {
    try {
      long read = (long) READV.invokeExact(callState, pid, local, parts, remote, parts, 0L, guard);
      if (read == bytes) {
        return null;
      }
      return read >= 0 || Libc.errno(callState) == EFAULT
          ? "it is not mapped, as when its arena has been closed"
          : Libc.describe(Libc.errno(callState));
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    } finally {
      parts = 0;
      bytes = 0;
    }
  }
}

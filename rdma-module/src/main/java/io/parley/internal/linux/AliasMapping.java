package io.parley.internal.linux;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * A second mapping of part of a {@link MemoryFile}, for code that keeps raw addresses and cannot be
 * made to stop using them. Detaching it takes the file's bytes away from that code, and leaves its
 * addresses harmless.
 */
public final class AliasMapping {
  private static final int PROT_READ_WRITE = 0x3;
  private static final int MAP_SHARED = 0x1;
  private static final int MAP_PRIVATE = 0x2;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_ANONYMOUS = 0x20;
  private static final int MAP_NORESERVE = 0x4000;
  private static final long MAP_FAILED = -1;

  private static final MethodHandle MMAP =
      Libc.bind(
          "mmap",
          FunctionDescriptor.of(
              JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT, JAVA_LONG));
  private static final MethodHandle MUNMAP =
      Libc.bind("munmap", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG));
  private static final long PAGE = pageBytes();

  private final long start;
  private final long skipped;
  private final long bytes;

  /** Maps so many bytes from this offset in the file, which need not be aligned. */
  public AliasMapping(int descriptor, long offset, long bytes) throws IOException {
    this.skipped = offset % PAGE;
    this.bytes = bytes;
    this.start = map(0, skipped + bytes, MAP_SHARED, descriptor, offset - skipped);
  }

  /** Where the first byte that was asked for is. */
  public long address() {
    return start + skipped;
  }

  public long bytes() {
    return bytes;
  }

  /**
   * Puts blank pages in the place of the file's. When it returns, no thread can reach the file
   * through these addresses, not even one that is in the middle of a copy. Doing it again frees the
   * pages that have been written since.
   */
  public void detach() throws IOException {
    map(start, skipped + bytes, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  }

  /** Gives the addresses up for reuse, so nothing may use them any more. */
  public void unmap() {
    try (Arena arena = Arena.ofConfined()) {
      int _ = (int) MUNMAP.invokeExact(arena.allocate(Libc.CALL_STATE), start, skipped + bytes);
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    }
  }

  private static long map(long at, long length, int flags, int descriptor, long offset)
      throws IOException {
    int errno;
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(Libc.CALL_STATE);
      long mapped =
          (long) MMAP.invokeExact(state, at, length, PROT_READ_WRITE, flags, descriptor, offset);
      if (mapped != MAP_FAILED) {
        return mapped;
      }
      errno = Libc.errno(state);
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    }
    throw new IOException("mmap of " + length + " bytes: " + Libc.describe(errno));
  }

  private static long pageBytes() {
    try (Arena arena = Arena.ofConfined()) {
      MethodHandle getPageSize = Libc.bind("getpagesize", FunctionDescriptor.of(JAVA_INT));
      return (int) getPageSize.invokeExact(arena.allocate(Libc.CALL_STATE));
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    }
  }
}

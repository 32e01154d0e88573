package io.parley.internal.aeron;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/**
 * Copies past the caches, with non-temporal stores. Between cores that share no cache, that is
 * twice as fast as handing cache lines over. The JVM has no such copy, but glibc's {@code memcpy}
 * is one for the sizes that {@link #TUNABLES} names.
 */
public final class CacheBypass {
  /** The environment variable, and the value that a process must be started with. */
  public static final String VARIABLE = "GLIBC_TUNABLES";

  public static final String TUNABLES =
      "glibc.cpu.x86_non_temporal_threshold=16500:glibc.cpu.x86_rep_movsb_threshold=262400";

  /** glibc streams whole blocks, and copies the first 64 and the last 128 bytes as usual. */
  static final int LEAD_BYTES = 192;

  static final int BLOCK_BYTES = 16 * 1024;
  static final int MAX_BYTES = LEAD_BYTES + 16 * BLOCK_BYTES;

  private static final int PAGE_BYTES = 4096;

  /**
   * A core first matches a load with pending stores by its place in the page. A destination less
   * than this far ahead of its source therefore stalls the copy: fivefold on AMD's Zen 3.
   */
  private static final int ALIASING_BYTES = 1024;

  private CacheBypass() {}

  /** Whether {@link #TUNABLES} would have their effect here. */
  public static boolean suitsThisSystem() {
    return System.getProperty("os.name").equals("Linux")
        && System.getProperty("os.arch").equals("amd64");
  }

  static boolean isSetUp() {
    return suitsThisSystem() && System.getenv().getOrDefault(VARIABLE, "").contains(TUNABLES);
  }

  /** Throws {@link IllegalStateException} if an arena is closed. */
  static void copy(MemorySegment from, MemorySegment to, long toOffset) {
    long _ = memcpy(to.asSlice(toOffset, from.byteSize()), from, from.byteSize());
  }

  /** How much later a copy should land than at {@code toOffset} from some page's start. */
  static int gapBefore(MemorySegment from, long toOffset) {
    // An array's address is only a hint, since it may move. An empty memcpy returns it.
    long source = from.isNative() ? from.address() : memcpy(from, from, 0);
    return ((toOffset - source) & (PAGE_BYTES - 1)) < ALIASING_BYTES ? ALIASING_BYTES : 0;
  }

  private static long memcpy(MemorySegment to, MemorySegment from, long bytes) {
    try {
      return (long) Memcpy.HANDLE.invokeExact(to, from, bytes);
    } catch (RuntimeException | Error failure) {
      throw failure;
    } catch (Throwable impossible) {
      throw new LinkageError("memcpy", impossible);
    }
  }

  private static final class Memcpy {
    static final MethodHandle HANDLE =
        Linker.nativeLinker()
            .downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("memcpy"),
                FunctionDescriptor.of(JAVA_LONG, ADDRESS, ADDRESS, JAVA_LONG),
                Linker.Option.critical(true));
  }
}

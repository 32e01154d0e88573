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
      "glibc.cpu.x86_non_temporal_threshold=16500:glibc.cpu.x86_rep_movsb_threshold=65700";

  /** glibc streams whole blocks, and copies a little at either end as usual. */
  static final int LEAD_BYTES = 128;

  static final int BLOCK_BYTES = 16 * 1024;
  static final int MAX_BYTES = LEAD_BYTES + 4 * BLOCK_BYTES;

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
    try {
      Memcpy.HANDLE.invokeExact(to.asSlice(toOffset, from.byteSize()), from, from.byteSize());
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
                FunctionDescriptor.ofVoid(ADDRESS, ADDRESS, JAVA_LONG),
                Linker.Option.critical(true));
  }
}

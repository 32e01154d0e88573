package io.parley.internal.rdma;

import com.sun.management.OperatingSystemMXBean;
import io.parley.internal.linux.Libc;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.Optional;

/** An arena whose memory peers on this host can map. Any thread may use it. */
public final class SharedArena implements Arena {
  /** Why this system has no such memory, if so. It follows the name of what needs it. */
  public static final Optional<String> LACK = Libc.lackOf("memfd_create");

  /**
   * Regions double up to this size, since each takes a descriptor. Untouched pages cost nothing.
   */
  private static final long LARGEST_STEP = 1L << 30;

  private static final long PAGE = 4096;

  private final Arena lifetime = Arena.ofShared();
  private MemorySegment rest = MemorySegment.NULL;
  private long step = 1 << 20;

  private SharedArena() {}

  /** An ordinary shared arena where the system has no such memory. */
  public static Arena open() {
    return LACK.isEmpty() ? new SharedArena() : Arena.ofShared();
  }

  @Override
  public synchronized MemorySegment allocate(long bytes, long alignment) {
    if (bytes < 0 || alignment <= 0 || Long.bitCount(alignment) != 1) {
      throw new IllegalArgumentException(
          "cannot allocate " + bytes + " bytes aligned to " + alignment);
    }
    if (!scope().isAlive()) {
      throw new IllegalStateException("the arena is closed");
    }
    if (rest.address() == 0 || bytes > rest.byteSize() - padding(alignment)) {
      try {
        grow(Math.addExact(bytes, Math.max(alignment, PAGE)));
      } catch (IOException | ArithmeticException _) {
        // Memory that peers cannot map is only slower. If there is none either, this says so.
        return lifetime.allocate(bytes, alignment);
      }
    }
    MemorySegment allocated = rest.asSlice(padding(alignment), bytes);
    rest = rest.asSlice(padding(alignment) + bytes);
    return allocated;
  }

  @Override
  public MemorySegment.Scope scope() {
    return lifetime.scope();
  }

  @Override
  public synchronized void close() {
    lifetime.close();
  }

  private long padding(long alignment) {
    return -rest.address() & (alignment - 1);
  }

  private void grow(long atLeast) throws IOException {
    // The kernel would grant any size, and kill the process when it is touched.
    if (atLeast > Machine.MEMORY_BYTES) {
      throw new IOException("more than this machine's memory");
    }
    var region = new SharedRegion(Math.max(step, atLeast));
    step = Math.min(LARGEST_STEP, 2 * step);
    rest =
        MemorySegment.ofAddress(region.address())
            .reinterpret(region.bytes(), lifetime, _ -> region.close())
            .asSlice(SharedRegion.HEADER_BYTES);
  }

  private static final class Machine {
    static final long MEMORY_BYTES =
        ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
  }
}

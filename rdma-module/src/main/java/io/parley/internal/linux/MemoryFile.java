package io.parley.internal.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Anonymous shared memory, which other processes of this user can open through {@code /proc}. It is
 * in no file system, so it needs no room in {@code /dev/shm}, and no crash can leave it behind.
 */
public final class MemoryFile {
  private static final int CLOSE_ON_EXEC = 1;
  private static final MethodHandle CREATE =
      Libc.bind("memfd_create", FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_INT));
  private static final MethodHandle CLOSE =
      Libc.bind("close", FunctionDescriptor.of(JAVA_INT, JAVA_INT));

  private MemoryFile() {}

  /** Returns the descriptor of a new, empty one. */
  public static int create(String name) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment state = arena.allocate(Libc.CALL_STATE);
      int descriptor = create(state, arena.allocateFrom(name));
      if (descriptor < 0) {
        throw new IOException("memfd_create: " + Libc.describe(Libc.errno(state)));
      }
      return descriptor;
    }
  }

  /** Where a process's descriptor can be opened. */
  public static Path path(long pid, int descriptor) {
    return Path.of("/proc", Long.toString(pid), "fd", Integer.toString(descriptor));
  }

  /** Maps its first bytes. Only its owner may grow it, so that no peer is given a short file. */
  public static MemorySegment map(Path path, long bytes, boolean grow, Arena arena)
      throws IOException {
    // An interrupt would close the channel.
    boolean interrupted = Thread.interrupted();
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      if (!grow && file.size() < bytes) {
        throw new IOException(path + " is shorter than " + bytes + " bytes");
      }
      return file.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
    } catch (ClosedByInterruptException _) {
      return map(path, bytes, grow, arena);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  public static void close(int descriptor) {
    try (Arena arena = Arena.ofConfined()) {
      int _ = (int) CLOSE.invokeExact(arena.allocate(Libc.CALL_STATE), descriptor);
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    }
  }

  private static int create(MemorySegment state, MemorySegment name) {
    try {
      return (int) CREATE.invokeExact(state, name, CLOSE_ON_EXEC);
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    }
  }
}

package io.parley.internal.rdma.fabric;

import io.parley.internal.rdma.SharedArena;
import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.util.HashMap;
import java.util.Map;
import java.util.NoSuchElementException;

/** The addresses of the few functions that libfabric exports. Once loaded, it stays. */
record Library(long getinfo, long dupinfo, long freeinfo, long fabric, long version) {
  static final String FILE_PROPERTY = "parley-libfabric-library";

  private static final String CACHE_SIZE = "FI_MR_CACHE_MAX_COUNT";

  /** Set before loading, unless the user has set them. */
  private static final Map<String, String> ENVIRONMENT =
      Map.of(
          // Debian's build pulls in libinfinipath, which would take the JVM's signals as it loads.
          // The next null check in compiled code would then kill the process.
          "IPATH_NO_BACKTRACE",
          "1",
          // The provider's own cache would keep closed keys valid, and patch libc's memory calls.
          "FI_MR_CACHE_MONITOR",
          "disabled",
          CACHE_SIZE,
          "0",
          // Otherwise efa opens the shm provider, which takes the JVM's signals and checks no key.
          "FI_EFA_ENABLE_SHM_TRANSFER",
          "0");

  private static final Map<String, Library> LOADED = new HashMap<>();

  static synchronized Library load() throws RemoteMemoryException {
    if (SharedArena.LACK.isPresent()) {
      throw new RemoteMemoryException("libfabric " + SharedArena.LACK.get());
    }
    String file = System.getProperty(FILE_PROPERTY, "libfabric.so.1");
    Library library = LOADED.get(file);
    if (library == null) {
      prepareEnvironment();
      library = link(file);
      LOADED.put(file, library);
    }
    return library;
  }

  /** Whether the user has overridden the setting that switches the providers' cache off. */
  static boolean mayCacheRegistrations() {
    return !System.getenv().getOrDefault(CACHE_SIZE, "0").equals("0");
  }

  private static void prepareEnvironment() throws RemoteMemoryException {
    long setenv = Linker.nativeLinker().defaultLookup().findOrThrow("setenv").address();
    try (Arena arena = Arena.ofConfined()) {
      for (Map.Entry<String, String> variable : ENVIRONMENT.entrySet()) {
        long name = arena.allocateFrom(variable.getKey()).address();
        long value = arena.allocateFrom(variable.getValue()).address();
        long overwrite = 0;
        if ((int) Native.call(setenv, name, value, overwrite) != 0) {
          throw new RemoteMemoryException("cannot set " + variable.getKey() + " for libfabric");
        }
      }
    }
  }

  private static Library link(String file) throws RemoteMemoryException {
    try {
      SymbolLookup symbols = SymbolLookup.libraryLookup(file, Arena.global());
      return new Library(
          symbols.findOrThrow("fi_getinfo").address(),
          symbols.findOrThrow("fi_dupinfo").address(),
          symbols.findOrThrow("fi_freeinfo").address(),
          symbols.findOrThrow("fi_fabric").address(),
          symbols.findOrThrow("fi_version").address());
    } catch (IllegalArgumentException | NoSuchElementException _) {
      throw new RemoteMemoryException(
          "cannot load " + file + " as libfabric: install libfabric1 (1.17 or later)");
    }
  }
}

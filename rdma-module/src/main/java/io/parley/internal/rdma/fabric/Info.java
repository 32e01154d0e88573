package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A provider's answer to what Parley needs: a {@code fi_info}, which must be freed. */
record Info(Library library, Provider provider, long address) {
  static final long FI_DELIVERY_COMPLETE = 1L << 28;
  static final int FI_AV_TABLE = 2;

  private static final int LEAST_API_VERSION = 1 << 16 | 17;

  /** Below it, efa only emulates RDMA on some devices, and aborts on others. */
  private static final int BEST_API_VERSION = 1 << 16 | 18;

  private static final long FI_RMA = 1 << 2;
  private static final long FI_CONTEXT2 = 1L << 52;
  private static final long FI_SOURCE = 1L << 57;
  private static final long FI_CONTEXT = 1L << 59;
  private static final int FI_SOCKADDR_IN = 2;
  private static final int FI_EP_RDM = 3;
  private static final int FI_THREAD_DOMAIN = 3;
  private static final int FI_PROGRESS_MANUAL = 2;

  // Offsets in fi_info, then in the structs that it points to.
  private static final long NEXT = 0;
  private static final long CAPS = 8;
  private static final long MODE = 16;
  private static final long ADDR_FORMAT = 24;
  private static final long TX_ATTR = 72;
  private static final long EP_ATTR = 88;
  private static final long DOMAIN_ATTR = 96;
  private static final long FABRIC_ATTR = 104;
  private static final long TX_OP_FLAGS = 16;
  private static final long TX_SIZE = 48;
  private static final long EP_TYPE = 0;
  private static final long EP_MAX_MSG_SIZE = 16;
  private static final long DOMAIN_THREADING = 16;
  private static final long DOMAIN_DATA_PROGRESS = 24;
  private static final long DOMAIN_AV_TYPE = 32;
  private static final long DOMAIN_MR_MODE = 36;
  private static final long DOMAIN_MR_KEY_SIZE = 40;
  private static final long FABRIC_NAME = 8;
  private static final long FABRIC_PROV_NAME = 16;

  private static final MemorySegment MEMORY = Native.MEMORY;

  /** A software provider is asked for the loopback interface, so it listens nowhere else. */
  static Info query(Library library, Provider provider, String address, int mrMode)
      throws FabricException {
    if (provider == Provider.VERBS && !address.isEmpty()) {
      try {
        return queryAt(library, provider, address, mrMode);
      } catch (FabricException _) {
        // The job runs on Ethernet beside the fabric, so the first device is the best guess.
      }
    }
    return queryAt(library, provider, provider.hardware ? "" : "127.0.0.1", mrMode);
  }

  private static Info queryAt(Library library, Provider provider, String source, int mrMode)
      throws FabricException {
    // The function returns 32 bits, and the rest of the register may hold anything.
    int version =
        Math.clamp(
            Native.call(library.version(), 0) & 0xffffffffL, LEAST_API_VERSION, BEST_API_VERSION);
    // The library allocates the hints, since only it knows how large its structs are.
    long hints = duplicate(library, 0);
    long nameAt = field(hints, FABRIC_ATTR, FABRIC_PROV_NAME);
    try (Arena arena = Arena.ofConfined()) {
      describeNeeds(hints, provider, mrMode);
      MEMORY.set(ADDRESS, nameAt, arena.allocateFrom(provider.label));
      long node = source.isEmpty() ? 0 : arena.allocateFrom(source).address();
      long flags = source.isEmpty() ? 0 : FI_SOURCE;
      MemorySegment answers = arena.allocate(JAVA_LONG);
      FabricException.check(
          "fi_getinfo",
          Native.call(library.getinfo(), version, node, 0, flags, hints, answers.address()));
      return new Info(library, provider, copyBest(library, answers.get(JAVA_LONG, 0)));
    } finally {
      MEMORY.set(JAVA_LONG, nameAt, 0);
      Native.call(library.freeinfo(), hints);
    }
  }

  Traits traits() {
    return new Traits(
        text(field(address, FABRIC_ATTR, FABRIC_PROV_NAME)),
        !provider.hardware,
        provider.hardware && Library.mayCacheRegistrations(),
        MEMORY.get(JAVA_INT, field(address, DOMAIN_ATTR, DOMAIN_MR_MODE)),
        size(field(address, DOMAIN_ATTR, DOMAIN_MR_KEY_SIZE)),
        size(field(address, EP_ATTR, EP_MAX_MSG_SIZE)),
        size(field(address, TX_ATTR, TX_SIZE)));
  }

  long fabricAttributes() {
    return Native.word(address + FABRIC_ATTR);
  }

  Info copy() throws FabricException {
    return new Info(library, provider, duplicate(library, address));
  }

  void free() {
    Native.call(library.freeinfo(), address);
  }

  private static void describeNeeds(long hints, Provider provider, int mrMode) {
    long access = Domain.FI_READ | Domain.FI_WRITE | Domain.FI_REMOTE_READ | Domain.FI_REMOTE_WRITE;
    MEMORY.set(JAVA_LONG, hints + CAPS, FI_RMA | access);
    MEMORY.set(JAVA_LONG, hints + MODE, FI_CONTEXT | FI_CONTEXT2);
    MEMORY.set(JAVA_LONG, field(hints, TX_ATTR, TX_OP_FLAGS), FI_DELIVERY_COMPLETE);
    MEMORY.set(JAVA_INT, field(hints, EP_ATTR, EP_TYPE), FI_EP_RDM);
    MEMORY.set(JAVA_INT, field(hints, DOMAIN_ATTR, DOMAIN_THREADING), FI_THREAD_DOMAIN);
    MEMORY.set(JAVA_INT, field(hints, DOMAIN_ATTR, DOMAIN_DATA_PROGRESS), FI_PROGRESS_MANUAL);
    MEMORY.set(JAVA_INT, field(hints, DOMAIN_ATTR, DOMAIN_AV_TYPE), FI_AV_TABLE);
    MEMORY.set(JAVA_INT, field(hints, DOMAIN_ATTR, DOMAIN_MR_MODE), mrMode);
    if (!provider.hardware) {
      MEMORY.set(JAVA_INT, hints + ADDR_FORMAT, FI_SOCKADDR_IN);
    }
  }

  /** Frees the list, which is in the library's order of preference. */
  private static long copyBest(Library library, long answers) throws FabricException {
    long best = answers;
    // That fabric serves only initiators that the target knows, and attaching is one-sided.
    while (best != 0 && text(field(best, FABRIC_ATTR, FABRIC_NAME)).equals("efa-direct")) {
      best = Native.word(best + NEXT);
    }
    long copy = best == 0 ? 0 : Native.call(library.dupinfo(), best);
    Native.call(library.freeinfo(), answers);
    if (copy == 0) {
      throw new FabricException("fi_getinfo", FabricException.ENODATA);
    }
    return copy;
  }

  private static long duplicate(Library library, long info) throws FabricException {
    long copy = Native.call(library.dupinfo(), info);
    if (copy == 0) {
      throw new FabricException("fi_dupinfo", FabricException.ENOMEM);
    }
    return copy;
  }

  private static long field(long info, long attributes, long offset) {
    return Native.word(info + attributes) + offset;
  }

  private static String text(long field) {
    long characters = Native.word(field);
    return characters == 0 ? "" : MEMORY.getString(characters);
  }

  /** A {@code size_t}, where "no limit" is all ones. */
  private static long size(long field) {
    long size = Native.word(field);
    return size < 0 ? Long.MAX_VALUE : size;
  }
}

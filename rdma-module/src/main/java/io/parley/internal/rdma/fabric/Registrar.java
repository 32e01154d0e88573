package io.parley.internal.rdma.fabric;

import java.lang.foreign.MemorySegment;
import java.security.SecureRandom;
import java.util.HashSet;
import java.util.Set;
import java.util.function.BooleanSupplier;

/** Registers memory as the provider's {@code mr_mode} demands. */
final class Registrar {
  /** A short key may well be taken. */
  private static final int KEY_ATTEMPTS = 8;

  private final Domain domain;
  private final MemlockWarning memlock;
  private final SecureRandom random = new SecureRandom();
  private final Set<Pinned> bound = new HashSet<>();
  private BooleanSupplier unpinIdle = () -> false;

  /** Memory that the provider knows. It may be closed more than once. */
  final class Pinned {
    final long key;
    final long descriptor;

    /** What a peer's provider calls the first byte. */
    final long base;

    private final Domain.Region region;
    private final FabricEndpoint endpoint;
    private boolean open = true;

    private Pinned(Domain.Region region, FabricEndpoint endpoint, long address) {
      this.region = region;
      this.endpoint = endpoint;
      this.key = region.key();
      this.descriptor = region.descriptor();
      this.base = domain.traits().demands(Traits.FI_MR_VIRT_ADDR) ? address : 0;
    }

    boolean isOpen() {
      return open;
    }

    void close() {
      if (open) {
        open = false;
        bound.remove(this);
        region.close();
      }
    }
  }

  Registrar(Domain domain, MemlockWarning memlock) {
    this.domain = domain;
    this.memlock = memlock;
  }

  /** {@code unpinIdle} is run when no more can be pinned, and says whether it made room. */
  void whenFull(BooleanSupplier unpinIdle) {
    this.unpinIdle = unpinIdle;
  }

  /** The memory must stay mapped until the result is closed. */
  Pinned pin(MemorySegment memory, long access, FabricEndpoint endpoint) throws FabricException {
    Domain.Region region = register(memory, access);
    if (!domain.traits().demands(Traits.FI_MR_ENDPOINT)) {
      return new Pinned(region, endpoint, memory.address());
    }
    try {
      region.bindAndEnable(endpoint);
    } catch (FabricException failure) {
      region.close();
      throw failure;
    }
    var pinned = new Pinned(region, endpoint, memory.address());
    bound.add(pinned);
    return pinned;
  }

  /** Closes an endpoint, and first the regions that are bound to it. */
  void close(FabricEndpoint endpoint) {
    bound.stream().filter(pinned -> pinned.endpoint == endpoint).toList().forEach(Pinned::close);
    endpoint.close();
  }

  private Domain.Region register(MemorySegment memory, long access) throws FabricException {
    for (int attempt = 1; ; attempt++) {
      try {
        return domain.register(memory.address(), memory.byteSize(), access, requestedKey());
      } catch (FabricException failure) {
        if (failure.suggestsMemlock()) {
          if (!unpinIdle.getAsBoolean()) {
            memlock.give(memory.byteSize());
            throw failure;
          }
        } else if (failure.error != FabricException.FI_ENOKEY || attempt >= KEY_ATTEMPTS) {
          throw failure;
        }
      }
    }
  }

  private long requestedKey() {
    Traits traits = domain.traits();
    if (traits.demands(Traits.FI_MR_PROV_KEY)) {
      return 0;
    }
    return random.nextLong()
        >>> (Long.SIZE - Byte.SIZE * Math.clamp(traits.keyBytes(), 1, Long.BYTES));
  }
}

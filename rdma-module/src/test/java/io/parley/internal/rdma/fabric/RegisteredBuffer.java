package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.internal.rdma.SharedArena;
import io.parley.internal.rdma.SharedRegion;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;

/** Registered memory in an arena of its own, filled with bytes that depend on a seed. */
record RegisteredBuffer(
    Arena arena, MemorySegment memory, SharedRegion home, Registration registration) {
  static RegisteredBuffer of(RemoteMemory end, int bytes, long seed, Access access)
      throws RemoteMemoryException {
    Arena arena = SharedArena.open();
    MemorySegment memory = arena.allocateFrom(JAVA_BYTE, noise(bytes, seed));
    try {
      return new RegisteredBuffer(
          arena, memory, SharedRegion.of(memory), end.register(memory, access));
    } catch (RemoteMemoryException refused) {
      arena.close();
      throw refused;
    }
  }

  static byte[] noise(int bytes, long seed) {
    var noise = new byte[bytes];
    new SplittableRandom(seed).nextBytes(noise);
    return noise;
  }

  byte[] bytes() {
    return memory.toArray(JAVA_BYTE);
  }

  boolean isMapped() {
    boolean held = home.hold();
    if (held) {
      home.release();
    }
    return held;
  }

  void free() {
    if (arena.scope().isAlive()) {
      arena.close();
    }
  }
}

package io.parley.contract;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** An owner in this process. */
final class LocalOwner implements Owner {
  record Held(Arena arena, MemorySegment memory, Registration registration) {}

  final RemoteMemory end;
  private final MemoryProvider provider;
  private final List<Held> regions = new ArrayList<>();
  private final BitSet released = new BitSet();
  private final BitSet freed = new BitSet();

  LocalOwner(MemoryProvider provider) throws RemoteMemoryException {
    this.provider = provider;
    this.end = provider.open();
  }

  Held held(int region) {
    return regions.get(region);
  }

  @Override
  public byte[] address() {
    return end.address();
  }

  @Override
  public Region expose(int bytes, long seed, Access access) throws RemoteMemoryException {
    Arena arena = provider.newArena(end);
    MemorySegment memory = arena.allocateFrom(JAVA_BYTE, Noise.of(bytes, seed));
    if (!end.accepts(memory, access)) {
      arena.close();
      throw new RemoteMemoryException(end.backend() + " refuses its own memory for " + access);
    }
    Registration registration = end.register(memory, access);
    regions.add(new Held(arena, memory, registration));
    return new Region(regions.size() - 1, registration.key(), registration.address());
  }

  @Override
  public byte[] read(int region) {
    return held(region).memory.toArray(JAVA_BYTE);
  }

  @Override
  public boolean revoke(int region) {
    return held(region).registration.revoke();
  }

  @Override
  public void release(int region) throws RemoteMemoryException {
    released.set(region);
    held(region).registration.release();
  }

  @Override
  public void closeArena(int region) {
    freed.set(region);
    held(region).arena.close();
  }

  @Override
  public void poll() {
    end.poll();
  }

  @Override
  public void close() throws RemoteMemoryException {
    try (end) {
      for (int region = 0; region < regions.size(); region++) {
        if (!released.get(region)) {
          release(region);
        }
        if (!freed.get(region)) {
          closeArena(region);
        }
      }
    }
  }
}

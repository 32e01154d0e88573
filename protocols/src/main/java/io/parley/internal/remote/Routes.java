package io.parley.internal.remote;

import io.parley.internal.link.Link;
import io.parley.internal.wire.Backend;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The ways to one peer's memory, opened at first use from the addresses in its greeting. */
public final class Routes implements AutoCloseable {
  private final OneSided owner;
  private final Map<Backend, byte[]> untried = new EnumMap<>(Backend.class);
  private final Map<Backend, Route> open = new EnumMap<>(Backend.class);
  private boolean greeted;

  public Routes(OneSided owner) {
    this.owner = owner;
  }

  /** For each back end: its code and its address's length, a byte each, then the address. */
  static byte[] encodeAddresses(List<RemoteMemory> memories) {
    ByteBuffer out = ByteBuffer.allocate(Link.CONTROL_PAYLOAD_BYTES);
    for (RemoteMemory memory : memories) {
      byte[] address = memory.address();
      out.put((byte) memory.backend().code).put((byte) address.length).put(address);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  public void learnAddresses(byte[] encoded, Predicate<Backend> allowed)
      throws MalformedFrameException {
    greeted = true;
    try {
      for (ByteBuffer in = ByteBuffer.wrap(encoded); in.hasRemaining(); ) {
        Backend backend = Backend.ofCode(in.get());
        var address = new byte[Byte.toUnsignedInt(in.get())];
        in.get(address);
        if (allowed.test(backend)) {
          untried.put(backend, address);
        }
      }
    } catch (BufferUnderflowException _) {
      throw new MalformedFrameException("a greeting ends inside an address");
    }
  }

  /** Null unless this back end is known to reach the peer. */
  public @Nullable Route by(Backend backend) {
    Route route = attach(backend);
    return route != null && route.peer().isProven() ? route : null;
  }

  private @Nullable Route attach(Backend backend) {
    byte[] address = untried.remove(backend);
    RemoteMemory memory = address == null ? null : owner.memoryOf(backend);
    if (address != null && memory != null) {
      try {
        open.put(backend, new Route(memory, memory.attach(address)));
      } catch (RemoteMemoryException failure) {
        owner.problems.accept(backend, failure);
      }
    }
    return open.get(backend);
  }

  /** False only if this back end is known not to reach the peer. */
  boolean mayReach(Backend backend) {
    return !greeted || attach(backend) != null;
  }

  @Override
  public void close() {
    untried.clear();
    List<Route> routes = List.copyOf(open.values());
    open.clear();
    routes.forEach(route -> route.peer().close());
  }
}

package io.parley.internal.remote;

import static java.util.Objects.requireNonNull;

import io.parley.internal.layout.Layout;
import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The budget of transfers in flight. A token is a preallocated transfer record; walks that find
 * none park here, and take turns, a transfer each.
 */
final class Tokens {
  private final int total;
  private final ArrayDeque<Token> free = new ArrayDeque<>();
  private final ArrayDeque<Walk> parked = new ArrayDeque<>();

  /** A staging buffer, registered for as long as the endpoint lives. */
  record Staging(MemorySegment buffer, Registration registration) {}

  /** Each token has its own staging buffers, which bounds those too. */
  static final class Token extends Transfer {
    private final Map<Backend, Staging> staging = new EnumMap<>(Backend.class);
    private final Map<Backend, MemorySegment> buffers = new EnumMap<>(Backend.class);
    @Nullable Walk walk;
    long position;

    /** Where a get's bytes belong while they have yet to leave the staging buffer. */
    @Nullable Layout destination;

    private Token() {
      super(
          (transfer, problem) ->
              requireNonNull(((Token) transfer).walk).ended((Token) transfer, problem));
    }

    /** Memory that can be read in place needs no staging. */
    @Override
    public void fillFrom(MemorySegment source) {
      Layout direct = destination;
      destination = null;
      if (direct == null) {
        super.fillFrom(source);
      } else {
        direct.unpack(position, source.byteSize(), source, 0);
      }
    }

    Staging staging(RemoteMemory memory, long bytes) throws RemoteMemoryException {
      Staging own = staging.get(memory.backend());
      if (own == null) {
        // A buffer cannot be given back, so one that fails to register is kept for the next try.
        MemorySegment buffer = buffers.get(memory.backend());
        if (buffer == null) {
          try {
            buffer = memory.allocateStaging(bytes);
          } catch (OutOfMemoryError exhausted) {
            throw new RemoteMemoryException("no memory for a staging buffer", exhausted);
          }
          buffers.put(memory.backend(), buffer);
        }
        own = new Staging(buffer, memory.register(buffer, Access.LOCAL));
        staging.put(memory.backend(), own);
      }
      return own;
    }
  }

  Tokens(int total) {
    this.total = total;
    for (int i = 0; i < total; i++) {
      free.add(new Token());
    }
  }

  int inUse() {
    return total - free.size();
  }

  boolean isIdle() {
    return free.size() == total && parked.isEmpty();
  }

  void park(Walk walk) {
    parked.add(walk);
  }

  void unpark(Walk walk) {
    parked.remove(walk);
  }

  void resume() {
    while (!parked.isEmpty() && !free.isEmpty()) {
      Walk next = parked.element();
      next.issue(free.pop());
      // A walk that has failed has left the line already.
      if (parked.peek() == next) {
        parked.remove();
        if (!next.isIssued()) {
          parked.add(next);
        }
      }
    }
  }

  void giveBack(Token token) {
    token.walk = null;
    token.destination = null;
    token.local = MemorySegment.NULL;
    token.registration = null;
    free.push(token);
  }

  void releaseStaging(BiConsumer<Backend, RemoteMemoryException> problems) {
    for (Token token : free) {
      token.staging.forEach(
          (backend, staging) -> {
            try {
              staging.registration.release();
            } catch (RemoteMemoryException failure) {
              problems.accept(backend, failure);
            }
          });
      token.staging.clear();
    }
  }
}

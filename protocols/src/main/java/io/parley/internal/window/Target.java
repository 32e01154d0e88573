package io.parley.internal.window;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Combiner;
import io.parley.internal.reduce.Operator;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.reduce.Workbench;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.OneSided;
import io.parley.internal.remote.RegisteredLayout;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.wire.Backend;
import io.parley.internal.wire.MalformedFrameException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Serves orders on this rank's memory. Whoever drives the endpoint does, so the application need
 * make no call, and the endpoint's lock makes each element's update atomic.
 */
final class Target {
  private record Serving(int rank, int id) {}

  private final WindowContext context;
  private final String name;
  private final Layout memory;
  private final ElementType type;
  private final Workbench workbench;
  private final LockQueue locks = new LockQueue();
  private final Map<Serving, PeerOperation> transfers = new LinkedHashMap<>();

  /** One for each origin, since a gate admits one writer at a time. */
  private final Map<Integer, RegisteredLayout> grants = new TreeMap<>();

  private boolean closed;

  Target(WindowContext context, Layout memory, ElementType type, Workbench workbench) {
    this.context = context;
    this.name = "rank " + context.group().rank();
    this.memory = memory;
    this.type = type;
    this.workbench = workbench;
  }

  /** Refuses an order that no origin would give. */
  void check(Order order, int dataBytes) throws MalformedFrameException {
    boolean whole = (order.position() | order.length()) % type.bytes() == 0;
    Operator operator = Operator.ofCode(order.operator());
    boolean combines =
        whole
            && !memory.isReadOnly()
            && operator != null
            && operator.appliesTo(type)
            && order.length() % new Reduction.BuiltIn(operator, type).unitBytes() == 0;
    long carried = order.isInline() ? order.length() : 0;
    boolean valid =
        switch (order.verb()) {
          case PUT -> !memory.isReadOnly() && dataBytes == carried;
          case ACCUMULATE -> combines && dataBytes == carried;
          case FETCH_AND_ACCUMULATE -> combines && order.isInline() && dataBytes == carried;
          case COMPARE_AND_SWAP ->
              !memory.isReadOnly() && order.isInline() && dataBytes == 2 * carried;
          case OPEN, GET, LOCK, LOCK_SHARED, UNLOCK, CANCEL, DONE, FAILED, WITHDRAWN -> true;
        };
    if (!valid
        || (order.position() | order.length()) < 0
        || order.position() > memory.bytes() - order.length()) {
      throw new MalformedFrameException("an order does not fit its window: " + order);
    }
  }

  void serve(int rank, Order order, byte[] data) {
    if (closed) {
      answer(rank, order, Failure.of(name + " has closed the window"));
      return;
    }
    try {
      carryOut(rank, order, data, memory.slice(order.position(), order.length()));
    } catch (IllegalStateException _) {
      answer(rank, order, Failure.of(name + " closed the arena of its window"));
    }
  }

  /** Returns false while that rank may still be in the middle of a put. If so, ask again. */
  boolean departed(int rank, Failure why) {
    // One that only timed out may wake and go on, so its lock passes on only once it cannot write.
    RegisteredLayout grant = grants.get(rank);
    if (grant != null && !withdraw(grant)) {
      return false;
    }
    grants.remove(rank);
    locks.forfeit(rank, new Failure(why.kind(), rank, why.message() + ", while it held the lock"));
    return true;
  }

  /** Returns whether nothing can touch the memory any more. If not, ask again. */
  boolean close() {
    closed = true;
    List.copyOf(transfers.values()).forEach(PeerOperation::cancel);
    grants.values().removeIf(Target::withdraw);
    return transfers.isEmpty() && grants.isEmpty();
  }

  /** Returns false if its origin may still be writing. */
  private static boolean withdraw(RegisteredLayout grant) {
    boolean revoked = grant.revoke();
    if (revoked) {
      grant.release();
    }
    return revoked;
  }

  private void carryOut(int rank, Order order, byte[] data, Layout range) {
    switch (order.verb()) {
      case OPEN -> answer(rank, order, grant(rank));
      case GET -> {
        if (order.isInline()) {
          answer(rank, order, range.toArray());
        } else {
          transfer(rank, order, context.send(range, rank, order));
        }
      }
      case PUT -> fill(rank, order, data, range);
      case ACCUMULATE -> fill(rank, order, data, combiner(order, range));
      case FETCH_AND_ACCUMULATE -> {
        byte[] before = range.toArray();
        Layout.of(data).copyTo(combiner(order, range));
        answer(rank, order, before);
      }
      case COMPARE_AND_SWAP -> {
        byte[] before = range.toArray();
        if (Arrays.equals(before, 0, before.length, data, 0, before.length)) {
          Layout.of(data).slice(before.length, before.length).copyTo(range);
        }
        answer(rank, order, before);
      }
      case LOCK, LOCK_SHARED ->
          locks.claim(
              rank,
              order.verb() == Order.Verb.LOCK_SHARED,
              () -> answer(rank, order),
              failure -> answer(rank, order, failure));
      case UNLOCK -> {
        locks.release(rank);
        answer(rank, order);
      }
      case CANCEL -> {
        PeerOperation transfer = transfers.get(new Serving(rank, order.id()));
        boolean _ = transfer != null && transfer.cancel();
      }
      case DONE, FAILED, WITHDRAWN -> throw new IllegalArgumentException("an answer is no order");
    }
  }

  private void fill(int rank, Order order, byte[] data, Layout into) {
    if (order.isInline()) {
      Layout.of(data).copyTo(into);
      answer(rank, order);
    } else {
      transfer(rank, order, context.receive(into, rank, order));
    }
  }

  private Layout combiner(Order order, Layout range) {
    var reduction = new Reduction.BuiltIn(requireNonNull(Operator.ofCode(order.operator())), type);
    return new Combiner(workbench, reduction, range, range, false);
  }

  private void transfer(int rank, Order order, PeerOperation transfer) {
    var serving = new Serving(rank, order.id());
    transfers.put(serving, transfer);
    transfer.listen(
        _ -> {
          transfers.remove(serving);
          Failure failure = transfer.failure();
          if (failure != null) {
            answer(rank, order, Failure.of("at " + name + ", " + failure.message()));
          } else {
            answer(rank, order);
          }
        });
    transfer.start();
  }

  /** The segments that this origin may reach by itself, or nothing. */
  private byte[] grant(int rank) {
    OneSided oneSided = context.messenger().oneSided;
    Access access = memory.isReadOnly() ? Access.READ : Access.WRITE;
    RemoteMemory backend =
        oneSided.choose(
            memory, access, context.messenger().peers.routesTo(context.group().peerOf(rank)));
    // A read by CMA counts only once its owner has confirmed it, which a message does.
    if (backend == null || backend.backend() == Backend.CMA || grants.containsKey(rank)) {
      return new byte[0];
    }
    RegisteredLayout registered = oneSided.register(backend, memory, access);
    if (registered == null) {
      return new byte[0];
    }
    byte[] segments = registered.describe().encode();
    if (segments.length > Order.INLINE_BYTES) {
      registered.release();
      return new byte[0];
    }
    grants.put(rank, registered);
    return segments;
  }

  private void answer(int rank, Order order, byte... data) {
    context.notify(rank, Order.of(Order.Verb.DONE, order.id()).encode(data));
  }

  private void answer(int rank, Order order, Failure failure) {
    context.notify(
        rank, failure.encode(Order.of(Order.Verb.FAILED, order.id()).encode(Order.INLINE_BYTES)));
  }
}

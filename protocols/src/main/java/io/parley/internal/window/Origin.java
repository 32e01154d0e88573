package io.parley.internal.window;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Operator;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.remote.Route;
import io.parley.internal.request.Operation;
import io.parley.internal.wire.MalformedFrameException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** This rank's orders to one target. They start in the order given. */
public final class Origin {
  /** Ends when no order is open, with the first failure of an access since the last flush. */
  private final class Flush extends Operation {
    @Override
    public void start() {
      flushes.add(this);
      endFlushes();
    }

    @Override
    public boolean cancel() {
      return false;
    }

    @Override
    public String describe() {
      return "access to the window of rank " + rank;
    }

    void finish(@Nullable Failure failure) {
      end(failure);
    }
  }

  final WindowContext context;
  final int rank;
  @Nullable Failure lastFailure;
  private final ArrayDeque<WindowOperation> queued = new ArrayDeque<>();
  private final Map<Integer, WindowOperation> open = new LinkedHashMap<>();
  private final List<Flush> flushes = new ArrayList<>();
  private final AtomicInteger ids = new AtomicInteger();
  private final long windowBytes;

  /** An order that must end before the next may start. */
  private @Nullable WindowOperation blocking;

  private boolean opened;
  private @Nullable RemoteSegments segments;
  private @Nullable Failure unreported;
  private @Nullable Failure gone;

  Origin(WindowContext context, int rank, long windowBytes) {
    this.context = context;
    this.rank = rank;
    this.windowBytes = windowBytes;
  }

  public Operation get(Layout into, long position) {
    return operation(Order.Verb.GET, position, into.bytes(), 0, Layout.EMPTY, into);
  }

  public Operation put(Layout data, long position) {
    return operation(Order.Verb.PUT, position, data.bytes(), 0, data, Layout.EMPTY);
  }

  public Operation accumulate(Layout data, long position, Operator operator) {
    return operation(
        Order.Verb.ACCUMULATE, position, data.bytes(), operator.code(), data, Layout.EMPTY);
  }

  public Operation fetchAndAdd(Layout term, long position, Layout before) {
    return operation(
        Order.Verb.FETCH_AND_ACCUMULATE,
        position,
        before.bytes(),
        Operator.SUM.code(),
        term,
        before);
  }

  public Operation compareAndSwap(Layout expectedAndNew, long position, Layout before) {
    return operation(
        Order.Verb.COMPARE_AND_SWAP, position, before.bytes(), 0, expectedAndNew, before);
  }

  public Operation lock(boolean shared) {
    return operation(shared ? Order.Verb.LOCK_SHARED : Order.Verb.LOCK);
  }

  public Operation unlock() {
    return operation(Order.Verb.UNLOCK);
  }

  public Operation flush() {
    return new Flush();
  }

  /** How many orders have not ended. */
  public int backlog() {
    return queued.size() + open.size();
  }

  boolean isIdle() {
    return backlog() == 0;
  }

  private WindowOperation operation(Order.Verb verb) {
    return operation(verb, 0, 0, 0, Layout.EMPTY, Layout.EMPTY);
  }

  void submit(WindowOperation operation) {
    if (!opened && isMove(operation)) {
      opened = true;
      queued.add(operation(Order.Verb.OPEN));
    }
    queued.add(operation);
    startQueued();
  }

  void onAnswer(Order answer, ByteBuffer rest) throws MalformedFrameException {
    WindowOperation operation = open.get(answer.id());
    if (operation == null) {
      return;
    }
    if (answer.verb() == Order.Verb.FAILED) {
      Failure failure = Failure.decode(rest);
      context.messenger().defer(() -> operation.onAnswer(failure));
      return;
    }
    var data = new byte[rest.remaining()];
    rest.get(data);
    if (operation.order.verb() == Order.Verb.OPEN && data.length > 0) {
      segments = RemoteSegments.decode(MemorySegment.ofArray(data), windowBytes);
    }
    operation.onDone(data);
  }

  /** The first half of {@link #fail}, which is safe inside a frame's handler. */
  void noteGone(Failure why) {
    gone = gone == null ? why : gone;
  }

  /** A transfer fails in many ways once its target is gone, and then that is the cause to name. */
  Failure causeOf(Failure problem) {
    return gone == null ? problem : gone;
  }

  /** Fails what is open, and all that comes. */
  void fail(Failure why) {
    noteGone(why);
    List.copyOf(open.values()).forEach(operation -> operation.onAnswer(why));
    startQueued();
  }

  void retire(WindowOperation operation, @Nullable Failure failure) {
    open.remove(operation.order.id());
    boolean waitedFor = !isMove(operation) && operation.order.verb() != Order.Verb.ACCUMULATE;
    unreported = unreported != null || waitedFor ? unreported : failure;
    if (failure != null) {
      lastFailure = failure;
      context.messenger().observer.abandoned(context.group().windowContext());
    }
    if (operation == blocking) {
      blocking = null;
      context.messenger().defer(this::startQueued);
    }
    endFlushes();
  }

  private void startQueued() {
    while (blocking == null && !queued.isEmpty()) {
      WindowOperation operation = queued.remove();
      if (operation.hasEnded()) {
        continue; // A wait for a lock was abandoned before its turn.
      }
      Order order = operation.order;
      open.put(order.id(), operation);
      // A long accumulate is applied as it arrives, and a short one would overtake it.
      if (order.verb() == Order.Verb.OPEN
          || (order.verb() == Order.Verb.ACCUMULATE && !order.isInline())) {
        blocking = operation;
      }
      if (gone != null) {
        operation.onAnswer(gone);
      } else if (!moveDirectly(operation)) {
        operation.sendOrder();
      }
    }
  }

  private boolean moveDirectly(WindowOperation operation) {
    if (segments == null || !isMove(operation) || operation.order.length() == 0) {
      return false;
    }
    Route route =
        context.messenger().peers.routesTo(context.group().peerOf(rank)).by(segments.backend());
    return route != null && operation.moveDirectly(route, segments);
  }

  private void endFlushes() {
    if (backlog() == 0 && !flushes.isEmpty()) {
      Failure failure = unreported;
      unreported = null;
      List<Flush> ended = List.copyOf(flushes);
      flushes.clear();
      ended.forEach(flush -> flush.finish(failure));
    }
  }

  private WindowOperation operation(
      Order.Verb verb, long position, long length, int operator, Layout data, Layout result) {
    return new WindowOperation(
        this, new Order(verb, ids.getAndIncrement(), position, length, operator), data, result);
  }

  private static boolean isMove(WindowOperation operation) {
    return operation.order.verb() == Order.Verb.GET || operation.order.verb() == Order.Verb.PUT;
  }
}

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

  final Wire wire;
  final int rank;
  @Nullable Failure lastFailure;
  private final ArrayDeque<Errand> queued = new ArrayDeque<>();
  private final Map<Integer, Errand> open = new LinkedHashMap<>();
  private final List<Flush> flushes = new ArrayList<>();
  private final AtomicInteger ids = new AtomicInteger();
  private final long windowBytes;

  /** An order that must end before the next may start. */
  private @Nullable Errand blocking;

  private boolean opened;
  private @Nullable RemoteSegments segments;
  private @Nullable Failure unreported;
  private @Nullable Failure gone;

  Origin(Wire wire, int rank, long windowBytes) {
    this.wire = wire;
    this.rank = rank;
    this.windowBytes = windowBytes;
  }

  public Errand get(Layout into, long position) {
    return errand(Order.Verb.GET, position, into.bytes(), 0, Layout.EMPTY, into);
  }

  public Errand put(Layout data, long position) {
    return errand(Order.Verb.PUT, position, data.bytes(), 0, data, Layout.EMPTY);
  }

  public Errand accumulate(Layout data, long position, Operator operator) {
    return errand(
        Order.Verb.ACCUMULATE, position, data.bytes(), operator.code(), data, Layout.EMPTY);
  }

  public Errand fetchAndAdd(Layout term, long position, Layout before) {
    return errand(
        Order.Verb.FETCH_AND_ACCUMULATE,
        position,
        before.bytes(),
        Operator.SUM.code(),
        term,
        before);
  }

  public Errand compareAndSwap(Layout expectedAndNew, long position, Layout before) {
    return errand(Order.Verb.COMPARE_AND_SWAP, position, before.bytes(), 0, expectedAndNew, before);
  }

  public Errand lock(boolean shared) {
    return errand(shared ? Order.Verb.LOCK_SHARED : Order.Verb.LOCK);
  }

  public Errand unlock() {
    return errand(Order.Verb.UNLOCK);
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

  Errand errand(Order.Verb verb) {
    return errand(verb, 0, 0, 0, Layout.EMPTY, Layout.EMPTY);
  }

  void submit(Errand errand) {
    if (!opened && isMove(errand)) {
      opened = true;
      queued.add(errand(Order.Verb.OPEN));
    }
    queued.add(errand);
    startQueued();
  }

  void onAnswer(Order answer, ByteBuffer rest) throws MalformedFrameException {
    Errand errand = open.get(answer.id());
    if (errand == null) {
      return;
    }
    if (answer.verb() == Order.Verb.FAILED) {
      Failure failure = Failure.decode(rest);
      wire.messenger().defer(() -> errand.fail(failure));
      return;
    }
    var data = new byte[rest.remaining()];
    rest.get(data);
    if (errand.order.verb() == Order.Verb.OPEN && data.length > 0) {
      segments = RemoteSegments.decode(MemorySegment.ofArray(data), windowBytes);
    }
    errand.answered(data);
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
    List.copyOf(open.values()).forEach(errand -> errand.fail(why));
    startQueued();
  }

  void retire(Errand errand, @Nullable Failure failure) {
    open.remove(errand.order.id());
    boolean waitedFor = !isMove(errand) && errand.order.verb() != Order.Verb.ACCUMULATE;
    unreported = unreported != null || waitedFor ? unreported : failure;
    if (failure != null) {
      lastFailure = failure;
      wire.messenger().observer().abandoned(wire.group().windowContext());
    }
    if (errand == blocking) {
      blocking = null;
      wire.messenger().defer(this::startQueued);
    }
    endFlushes();
  }

  private void startQueued() {
    while (blocking == null && !queued.isEmpty()) {
      Errand errand = queued.remove();
      Order order = errand.order;
      open.put(order.id(), errand);
      // A long accumulate is applied as it arrives, and a short one would overtake it.
      if (order.verb() == Order.Verb.OPEN
          || (order.verb() == Order.Verb.ACCUMULATE && !order.isInline())) {
        blocking = errand;
      }
      if (gone != null) {
        errand.fail(gone);
      } else if (!moveDirectly(errand)) {
        errand.sendOrder();
      }
    }
  }

  private boolean moveDirectly(Errand errand) {
    if (segments == null || !isMove(errand) || errand.order.length() == 0) {
      return false;
    }
    Route route =
        wire.messenger().peers().routesTo(wire.group().peerOf(rank)).by(segments.backend());
    return route != null && errand.moveDirectly(route, segments);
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

  private Errand errand(
      Order.Verb verb, long position, long length, int operator, Layout data, Layout result) {
    return new Errand(
        this, new Order(verb, ids.getAndIncrement(), position, length, operator), data, result);
  }

  private static boolean isMove(Errand errand) {
    return errand.order.verb() == Order.Verb.GET || errand.order.verb() == Order.Verb.PUT;
  }
}

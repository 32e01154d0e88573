package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.Founding;
import io.parley.internal.collective.Kind;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Operator;
import io.parley.internal.request.Operation;
import io.parley.internal.runtime.CallStack;
import io.parley.internal.runtime.Driver;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.window.Exposure;
import io.parley.internal.window.Fences;
import io.parley.internal.window.Origin;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Memory that ranks have opened to each other, and reach with no call by its owner.
 *
 * <p>A rank may access a window after a {@link #fence}, or while it holds the target's {@link
 * #lock}; at other times that is an {@link IllegalStateException}. {@link #get}, {@link #put} and
 * {@link #accumulate} only start an access. Their buffers belong to Parley until the next fence,
 * {@link #flush} or {@link #unlock}, which also throws if one failed.
 *
 * <p>Accumulates, {@link #fetchAndAdd} and {@link #compareAndSwap} are atomic for each element, and
 * one rank's apply in order. Gets and puts have no order, so separate them from any other access to
 * the same elements. Offsets count the elements of the target's buffer.
 *
 * <p>An access outside the target's memory, of another element type, or that writes to a read-only
 * window is an {@link IllegalArgumentException}, and changes nothing. Collectives block, and fail
 * as those of a {@link Communicator} do.
 */
public final class Window implements AutoCloseable {
  /** A rank with more accesses under way to one target waits for them. */
  private static final int MAX_BACKLOG = 4096;

  private final Endpoint endpoint;
  private final Group group;
  private final CallStack opening;
  private final Fences fences;
  private final Exposure exposure;
  private final Epochs epochs = new Epochs();
  private final AtomicBoolean closed = new AtomicBoolean();

  private Window(Endpoint endpoint, Group group, Layout memory, long[] shapes, CallStack opening) {
    this.opening = opening;
    this.endpoint = endpoint;
    this.group = group;
    this.fences = new Fences(endpoint.openCollectives(group));
    this.exposure =
        new Exposure(endpoint.messenger(), group, memory, shapes, endpoint.workbench(), fences);
  }

  static Founding<Window> founding(Endpoint endpoint, Collectives parent, Buffer memory) {
    Layout layout = memory.layout.isReadOnly() ? memory.layout : memory.writable();
    long shape = new Exposure.Shape(memory.bytes(), memory.type, layout.isReadOnly()).encode();
    CallStack opening = CallStack.here();
    var founding =
        new Founding<>(
            parent,
            Kind.EXPOSE,
            0,
            0,
            shape,
            (group, shapes) -> new Window(endpoint, group, layout, shapes, opening));
    withdrawIfFails(endpoint, founding, founding::unsplit);
    return founding;
  }

  /** Starts to fill the buffer from a rank's memory. */
  public void get(Buffer into, int rank, long offset) {
    Layout layout = into.writable();
    long position = positionOf(into, rank, offset, false);
    access(rank, origin -> origin.get(layout, position));
  }

  /** Starts to copy the buffer to a rank's memory. */
  public void put(Buffer data, int rank, long offset) {
    long position = positionOf(requireNonNull(data, "data"), rank, offset, true);
    access(rank, origin -> origin.put(data.layout, position));
  }

  /** Starts to combine the buffer into a rank's memory, with a built-in operator. */
  public void accumulate(Buffer data, int rank, long offset, Op op) {
    long position = positionOf(requireNonNull(data, "data"), rank, offset, true);
    Operator operator = op.builtInFor(data);
    if (operator == null) {
      throw new IllegalArgumentException(
          "accumulate takes a built-in operator, since it runs at the target, not " + op);
    }
    ElementType held = exposure.shapeOf(rank).type();
    if (data.bytes() > 0) {
      checkType(data, rank, data.type == held);
      access(rank, origin -> origin.accumulate(data.layout, position, operator));
    } else {
      put(data, rank, offset);
    }
  }

  /** Adds to one int or long, and blocks until it can return what was there before. */
  public long fetchAndAdd(long term, int rank, long offset) {
    Buffer data = integers(rank, term);
    return atomically(
        rank,
        offset,
        (origin, position, before) -> origin.fetchAndAdd(data.layout, position, before));
  }

  /**
   * Replaces one int or long if it is as expected, and blocks until it can return what was there.
   */
  public long compareAndSwap(long expected, long replacement, int rank, long offset) {
    Buffer data = integers(rank, expected, replacement);
    return atomically(
        rank,
        offset,
        (origin, position, before) -> origin.compareAndSwap(data.layout, position, before));
  }

  /** A collective that finishes every rank's accesses, and allows new ones. */
  public void fence() {
    checkOpen();
    epochs.fence();
    finishWith(List.of(), endpoint.locked(() -> fences.next(Kind.FENCE)));
  }

  /**
   * Blocks until no other rank holds that rank's lock. Locks are granted in the order asked.
   *
   * @throws PeerFailedException if that rank is gone, or one that held its lock exclusively and so
   *     may have left half an update
   */
  public void lock(int rank) {
    lock(rank, false);
  }

  /** As {@link #lock(int)}, but other ranks may hold the lock in this way too. */
  public void lockShared(int rank) {
    lock(rank, true);
  }

  /** Blocks until this rank's accesses to that rank are finished. */
  public void flush(int rank) {
    checkTarget(rank);
    complete(rank, Origin::flush);
  }

  /** Blocks as {@link #flush} does, and gives up the lock even if that throws. */
  public void unlock(int rank) {
    checkTarget(rank);
    release(rank);
  }

  /**
   * A collective that finishes all accesses and gives up all locks. Even if it throws, nothing
   * touches this rank's memory afterwards.
   *
   * <p>When an exception causes the call, as from the body of a {@code try} statement, it abandons
   * the window instead: it waits for no rank and throws nothing, unfinished accesses may be lost,
   * and the other ranks' calls on the window throw {@link PeerFailedException}.
   */
  @Override
  public void close() {
    if (closed.getAndSet(true) || endpoint.isClosed()) {
      return;
    }
    try {
      if (endpoint.teardown().isFailingSince(opening)) {
        endpoint.run(exposure::abandon);
      } else {
        Operation barrier = endpoint.locked(() -> fences.next(Kind.CLOSE_WINDOW));
        withdrawIfFails(endpoint, barrier, () -> group);
        finishWith(epochs.lockedRanks(), barrier);
      }
    } finally {
      endpoint.driver().awaitCondition(exposure::close, Driver.FOREVER);
      endpoint.run(fences::close);
    }
  }

  @FunctionalInterface
  private interface Atomic {
    Operation on(Origin origin, long position, Layout before);
  }

  private long atomically(int rank, long offset, Atomic atomic) {
    Buffer before = integers(rank, 0);
    long position = positionOf(before, rank, offset, true);
    checkOpen();
    epochs.access(rank);
    complete(rank, origin -> atomic.on(origin, position, before.layout));
    ByteBuffer value = ByteBuffer.wrap(before.layout.toArray()).order(ByteOrder.nativeOrder());
    return before.type == ElementType.INT ? value.getInt() : value.getLong();
  }

  /** In the target's element type. */
  private Buffer integers(int rank, long... values) {
    ElementType held = exposure.shapeOf(MessageCalls.checkRank(group, "target", rank)).type();
    if (held == ElementType.LONG) {
      return Buffer.of(values);
    } else if (held != ElementType.INT) {
      throw new IllegalArgumentException(
          "the window of rank %s holds %s, but this takes ints or longs; see accumulate"
              .formatted(rank, held.plural()));
    } else if (Arrays.stream(values).anyMatch(value -> value != (int) value)) {
      throw new IllegalArgumentException(
          "the window of rank " + rank + " holds ints, too small for " + Arrays.toString(values));
    }
    return Buffer.of(Arrays.stream(values).mapToInt(value -> (int) value).toArray());
  }

  private void lock(int rank, boolean shared) {
    checkTarget(rank);
    epochs.startLocking(rank);
    boolean granted = false;
    try {
      complete(rank, origin -> origin.lock(shared));
      granted = true;
    } finally {
      epochs.settle(rank, granted);
    }
  }

  private void access(int rank, Function<Origin, Operation> access) {
    checkOpen();
    epochs.access(rank);
    Origin origin = originFor(rank);
    endpoint.start(access.apply(origin));
    if (endpoint.locked(origin::backlog) > MAX_BACKLOG) {
      complete(rank, Origin::flush);
    }
  }

  private void release(int rank) {
    epochs.startUnlocking(rank);
    try {
      Failures.runAll(
          List.of(() -> complete(rank, Origin::flush), () -> complete(rank, Origin::unlock)));
    } finally {
      epochs.settle(rank, false);
    }
  }

  /** Joins the barrier even after a failed access, so that no rank is left waiting. */
  private void finishWith(List<Integer> lockedRanks, Operation barrier) {
    var steps = new ArrayList<Runnable>();
    lockedRanks.forEach(rank -> steps.add(() -> release(rank)));
    for (Origin origin : endpoint.locked(exposure::origins)) {
      steps.add(() -> Outcomes.complete(endpoint, endpoint.start(origin.flush())));
    }
    steps.add(() -> Outcomes.complete(endpoint, endpoint.start(barrier)));
    Failures.runAll(steps);
  }

  private static void withdrawIfFails(
      Endpoint endpoint, Operation collective, Supplier<Group> group) {
    collective.listen(
        _ -> {
          Failure failure = collective.failure();
          if (failure != null) {
            Exposure.withdraw(endpoint.messenger(), group.get(), failure);
          }
        });
  }

  private void complete(int rank, Function<Origin, Operation> operation) {
    Outcomes.complete(endpoint, endpoint.start(operation.apply(originFor(rank))));
  }

  private Origin originFor(int rank) {
    return endpoint.locked(() -> exposure.originFor(rank));
  }

  private long positionOf(Buffer buffer, int rank, long offset, boolean writing) {
    Exposure.Shape shape = exposure.shapeOf(MessageCalls.checkRank(group, "target", rank));
    ElementType held = shape.type();
    checkType(buffer, rank, buffer.bytes() == 0 || held.matches(buffer.type));
    if (offset < 0
        || offset > held.count(shape.bytes())
        || buffer.bytes() > shape.bytes() - offset * held.bytes()) {
      throw new IllegalArgumentException(
          "%s at offset %s lie outside the window of rank %s, which holds %s"
              .formatted(buffer, offset, rank, held.describe(shape.bytes())));
    } else if (writing && shape.readOnly()) {
      throw new IllegalArgumentException("the window of rank " + rank + " is read-only");
    }
    return offset * held.bytes();
  }

  private void checkType(Buffer buffer, int rank, boolean fits) {
    if (!fits) {
      throw new IllegalArgumentException(
          "the window of rank %s holds %s, and the buffer %s"
              .formatted(rank, exposure.shapeOf(rank).type().plural(), buffer));
    }
  }

  private void checkTarget(int rank) {
    MessageCalls.checkRank(group, "target", rank);
    checkOpen();
  }

  private void checkOpen() {
    if (closed.get() || endpoint.isClosed()) {
      throw new IllegalStateException("the window is closed");
    }
  }
}

package io.parley.internal.window;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.reduce.Workbench;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Messenger;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One rank's end of a window: its target side, and an origin for each rank that it has used. */
public final class Exposure implements Contexts.Owner {
  /** What every rank knows of a rank's memory. */
  public record Shape(long bytes, ElementType type, boolean readOnly) {
    public long encode() {
      return bytes << 4 | (long) type.code() << 1 | (readOnly ? 1 : 0);
    }

    static Shape decode(long word) {
      ElementType type = ElementType.ofCode((int) (word >>> 1) & 7);
      return new Shape(word >>> 4, type == null ? ElementType.BYTE : type, (word & 1) != 0);
    }
  }

  /** The id of a withdrawal that ends the window for all. Its position counts the fences passed. */
  private static final int ABANDONED = 1;

  private final WindowContext context;
  private final long[] shapes;
  private final Target target;
  private final Fences fences;
  private final Map<Integer, Origin> origins = new TreeMap<>();

  /** Ranks that have gone, but may still be in the middle of a put. */
  private final Map<Integer, Failure> stillWriting = new TreeMap<>();

  private @Nullable Failure stopped;

  /** Opens the group's context for windows. {@code shapes} has each rank's, encoded. */
  public Exposure(
      Messenger messenger,
      Group group,
      Layout memory,
      long[] shapes,
      Workbench workbench,
      Fences fences) {
    this.fences = fences;
    this.context = new WindowContext(messenger, group);
    this.shapes = shapes.clone();
    this.target = new Target(context, memory, shapeOf(group.rank()).type, workbench);
    messenger.contexts.open(group.windowContext(), this);
  }

  /**
   * Tells the others that this rank serves the window no more. After a failed opening or closing
   * they may still use it, and would wait for ever for an answer.
   */
  public static void withdraw(Messenger messenger, Group group, Failure cause) {
    boolean death = cause.kind() == Failure.Kind.PEER_FAILED;
    var why =
        new Failure(
            death ? cause.kind() : Failure.Kind.OTHER,
            cause.rank(),
            "rank " + group.rank() + " has closed the window, since " + cause.message());
    new WindowContext(messenger, group).notifyOthers(Order.of(Order.Verb.WITHDRAWN, 0), why);
  }

  /**
   * Leaves without the other ranks, because the program is failing. This rank may not have done its
   * part, or may hold a lock over half an update, so every rank's later calls on the window fail.
   */
  public void abandon() {
    Failure why = stopped != null ? stopped : blame();
    context.notifyOthers(new Order(Order.Verb.WITHDRAWN, ABANDONED, fences.passed(), 0, 0), why);
    fences.stopAfter(-1, why);
    context.messenger().observer.abandoned(context.group().windowContext());
    onClose(why);
  }

  /** A member that is gone is most likely why this rank fails, and the one to name. */
  private Failure blame() {
    Group group = context.group();
    return Stream.of(
            origins.values().stream().flatMap(origin -> Stream.ofNullable(origin.lastFailure)),
            Stream.ofNullable(fences.lastFailure),
            context.messenger().peers.departuresFrom(group).stream().map(group::failureOf))
        .flatMap(failures -> failures)
        .filter(failure -> failure.kind() == Failure.Kind.PEER_FAILED)
        .findFirst()
        .orElse(
            new Failure(
                Failure.Kind.PEER_FAILED,
                group.rank(),
                "rank " + group.rank() + " has abandoned the window, since its program failed"));
  }

  /** Any thread may ask. */
  public Shape shapeOf(int rank) {
    return Shape.decode(shapes[rank]);
  }

  public Origin originFor(int rank) {
    Origin origin = origins.get(rank);
    if (origin == null) {
      origin = new Origin(context, rank, shapeOf(rank).bytes);
      origins.put(rank, origin);
      if (stopped != null) {
        origin.fail(stopped);
      }
      context.messenger().peers.departuresFrom(context.group()).forEach(this::onDeparture);
    }
    return origin;
  }

  public List<Origin> origins() {
    return List.copyOf(origins.values());
  }

  /** Stops serving. Returns whether the memory is free now; if not, ask again. */
  public boolean close() {
    boolean free =
        target.close() && (stopped == null || origins.values().stream().allMatch(Origin::isIdle));
    if (free) {
      context.messenger().contexts.close(context.group().windowContext());
    }
    return free;
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    int rank = context.group().rankOf(peer);
    Order order = Order.decode(notice);
    if (rank < 0) {
      throw new MalformedFrameException("an order for a window that its sender is not in");
    } else if (order.verb() == Order.Verb.DONE || order.verb() == Order.Verb.FAILED) {
      originFor(rank).onAnswer(order, notice);
    } else if (order.verb() == Order.Verb.WITHDRAWN && order.id() == ABANDONED) {
      onAbandoned(order.position(), Failure.decode(notice));
    } else if (order.verb() == Order.Verb.WITHDRAWN) {
      Failure why = Failure.decode(notice);
      context.messenger().defer(() -> originFor(rank).fail(why));
    } else {
      var data = new byte[notice.remaining()];
      notice.get(data);
      target.check(order, data.length);
      context.messenger().defer(() -> target.serve(rank, order, data));
    }
  }

  private void onAbandoned(long fencesPassed, Failure why) {
    fences.stopAfter(fencesPassed, why);
    if (stopped == null) {
      stopped = why;
      origins.values().forEach(origin -> origin.noteGone(why));
      context.messenger().observer.abandoned(context.group().windowContext());
      context.messenger().defer(() -> origins().forEach(origin -> origin.fail(why)));
    }
  }

  @Override
  public void onDeparture(Departure departure) {
    int rank = context.group().rankOf(departure.peer());
    if (rank >= 0) {
      // After the orders that it gave before it went.
      context.messenger().defer(() -> dismiss(rank, context.group().failureOf(departure)));
      Origin origin = origins.get(rank);
      if (origin != null) {
        origin.fail(context.group().failureOf(departure));
      }
    }
  }

  @Override
  public boolean tick() {
    stillWriting.entrySet().removeIf(gone -> target.departed(gone.getKey(), gone.getValue()));
    return !stillWriting.isEmpty();
  }

  @Override
  public void onClose(Failure why) {
    stopped = why;
    origins().forEach(origin -> origin.fail(why));
    boolean _ = target.close();
  }

  private void dismiss(int rank, Failure why) {
    if (!target.departed(rank, why)) {
      stillWriting.put(rank, why);
      context.messenger().contexts.startTicking(this);
    }
  }
}

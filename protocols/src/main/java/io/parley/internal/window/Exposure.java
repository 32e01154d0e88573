package io.parley.internal.window;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.protocol.Contexts;
import io.parley.internal.protocol.Failure;
import io.parley.internal.protocol.Group;
import io.parley.internal.protocol.Messenger;
import io.parley.internal.reduce.Workbench;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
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

  private final Wire wire;
  private final long[] shapes;
  private final Target target;
  private final Map<Integer, Origin> origins = new TreeMap<>();
  private @Nullable Failure stopped;

  /** Opens the group's context for windows. {@code shapes} has each rank's, encoded. */
  public Exposure(
      Messenger messenger, Group group, Layout memory, long[] shapes, Workbench workbench) {
    this.wire = new Wire(messenger, group);
    this.shapes = shapes.clone();
    this.target = new Target(wire, memory, shapeOf(group.rank()).type, workbench);
    messenger.contexts().open(group.windowContext(), this);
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
    ByteBuffer notice = why.encode(Order.of(Order.Verb.WITHDRAWN, 0).encode(Order.INLINE_BYTES));
    var wire = new Wire(messenger, group);
    for (int rank = 0; rank < group.size(); rank++) {
      if (rank != group.rank()) {
        wire.notify(rank, notice);
      }
    }
  }

  /** Any thread may ask. */
  public Shape shapeOf(int rank) {
    return Shape.decode(shapes[rank]);
  }

  public Origin originFor(int rank) {
    Origin origin = origins.get(rank);
    if (origin == null) {
      origin = new Origin(wire, rank, shapeOf(rank).bytes);
      origins.put(rank, origin);
      wire.messenger().departuresFrom(wire.group()).forEach(this::onDeparture);
      if (stopped != null) {
        origin.fail(stopped);
      }
    }
    return origin;
  }

  public List<Origin> origins() {
    return List.copyOf(origins.values());
  }

  /** Stops serving. Returns whether the memory is free now; if not, ask again. */
  public boolean close() {
    boolean free = target.close();
    if (free) {
      wire.messenger().contexts().close(wire.group().windowContext());
    }
    return free;
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    int rank = wire.group().rankOf(peer);
    Order order = Order.decode(notice);
    if (rank < 0) {
      throw new MalformedFrameException("an order for a window that its sender is not in");
    } else if (order.verb() == Order.Verb.DONE || order.verb() == Order.Verb.FAILED) {
      originFor(rank).onAnswer(order, notice);
    } else if (order.verb() == Order.Verb.WITHDRAWN) {
      Failure why = Failure.decode(notice);
      wire.messenger().defer(() -> originFor(rank).fail(why));
    } else {
      var data = new byte[notice.remaining()];
      notice.get(data);
      target.check(order, data.length);
      wire.messenger().defer(() -> target.serve(rank, order, data));
    }
  }

  @Override
  public void onDeparture(Departure departure) {
    int rank = wire.group().rankOf(departure.peer());
    if (rank >= 0) {
      // After the orders that it gave before it went.
      wire.messenger().defer(() -> target.departed(rank, wire.group().failureOf(departure)));
      Origin origin = origins.get(rank);
      if (origin != null) {
        origin.fail(wire.group().failureOf(departure));
      }
    }
  }

  @Override
  public void onClose(Failure why) {
    stopped = why;
    origins().forEach(origin -> origin.fail(why));
    boolean _ = target.close();
  }
}

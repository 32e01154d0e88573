package io.parley;

import io.parley.internal.engine.Endpoint;
import io.parley.internal.layout.Layout;
import io.parley.internal.match.Wildcard;
import io.parley.internal.protocol.Group;
import io.parley.internal.protocol.Messenger;
import io.parley.internal.protocol.Operation;
import io.parley.internal.protocol.Probe;
import io.parley.internal.protocol.Receive;
import io.parley.internal.protocol.Send;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of point-to-point calls, and builds their operations. */
final class MessageCalls {
  private final Messenger messenger;
  private final Group group;
  private final AtomicReference<@Nullable Receive> spare = new AtomicReference<>();

  MessageCalls(Messenger messenger, Group group) {
    this.messenger = messenger;
    this.group = group;
  }

  Operation send(Buffer data, int to, int tag, boolean synchronous) {
    Layout layout = data.layout;
    checkTag(tag);
    if (to == Communicator.NO_PEER) {
      return new NoOperation();
    }
    return new Send(
        messenger, group, layout, data.type, checkRank("destination", to), tag, synchronous);
  }

  /** Starts a standard send. Null if it is finished already. */
  @Nullable Operation startSend(Endpoint endpoint, Buffer data, int to, int tag) {
    Layout layout = data.layout;
    checkTag(tag);
    return to == Communicator.NO_PEER
        ? null
        : endpoint.startSend(group, layout, data.type, checkRank("destination", to), tag);
  }

  Operation receive(Buffer into, int from, int tag) {
    Layout layout = into.writable();
    int wanted = tagPattern(tag);
    if (from == Communicator.NO_PEER) {
      return new NoOperation();
    }
    int source = sourcePattern(from);
    Receive used = spare.getPlain() == null ? null : spare.getAndSet(null);
    return used == null
        ? new Receive(messenger, group, layout, into.type, source, wanted)
        : used.reuse(layout, into.type, source, wanted);
  }

  /** Whether a send and a receive use the very same memory. Refuses any other overlap. */
  static boolean isInPlace(Buffer data, Buffer into) {
    Layout written = into.writable();
    if (data.bytes() > 0 && data.layout.coincides(written)) {
      return true;
    } else if (data.layout.overlaps(written)) {
      throw new IllegalArgumentException(
          "the buffers of sendReceive overlap in part; use separate memory, or exactly the same");
    }
    return false;
  }

  /** Takes back a receive that succeeded, and that no user has seen. */
  void recycle(Operation ended) {
    if (ended instanceof Receive receive && receive.retire()) {
      spare.setRelease(receive);
    }
  }

  Operation probe(int from, int tag, boolean claiming) {
    int wanted = tagPattern(tag);
    return from == Communicator.NO_PEER
        ? new NoOperation()
        : new Probe(messenger, group, sourcePattern(from), wanted, claiming);
  }

  private int checkRank(String role, int rank) {
    return checkRank(group, role, rank);
  }

  static int checkRank(Group group, String role, int rank) {
    if (rank < 0 || rank >= group.size()) {
      String hint =
          (rank == -1 || rank == group.size()) && !role.equals("root") && !role.equals("target")
              ? "; at an edge, use NO_PEER"
              : "";
      throw new IllegalArgumentException(
          "the "
              + role
              + " rank is "
              + name(rank)
              + ", but must be from 0 to "
              + (group.size() - 1)
              + hint);
    }
    return rank;
  }

  private int sourcePattern(int from) {
    return from == Communicator.ANY_SOURCE ? Wildcard.ANY : checkRank("source", from);
  }

  private static int tagPattern(int tag) {
    return tag == Communicator.ANY_TAG ? Wildcard.ANY : checkTag(tag);
  }

  static int checkTag(int tag) {
    if (tag < 0) {
      throw new IllegalArgumentException(
          "the tag is " + name(tag) + ", but must be from 0 to " + Integer.MAX_VALUE);
    }
    return tag;
  }

  private static String name(int value) {
    return switch (value) {
      case Communicator.ANY_SOURCE -> "ANY_SOURCE";
      case Communicator.ANY_TAG -> "ANY_TAG";
      case Communicator.NO_PEER -> "NO_PEER";
      case Communicator.NO_COLOR -> "NO_COLOR";
      default -> Integer.toString(value);
    };
  }
}

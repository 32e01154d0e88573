package io.parley;

import io.parley.internal.group.Group;
import io.parley.internal.layout.Layout;
import io.parley.internal.match.Wildcard;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Probe;
import io.parley.internal.request.Receive;
import io.parley.internal.request.Send;
import io.parley.internal.request.WholeReceive;
import io.parley.internal.runtime.Driver;
import io.parley.internal.runtime.Endpoint;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of point-to-point calls, and builds or runs their operations. */
final class MessageCalls {
  private final Driver driver;
  private final Endpoint endpoint;
  private final Messenger messenger;
  private final Group group;

  /** The last blocking receive, for the next to use again. Guarded by the endpoint's lock. */
  private @Nullable Receive spare;

  MessageCalls(Endpoint endpoint, Group group) {
    this.endpoint = endpoint;
    this.driver = endpoint.driver();
    this.messenger = endpoint.messenger();
    this.group = group;
  }

  Operation send(Buffer data, int to, int tag, boolean synchronous) {
    Layout layout = data.layout;
    checkTag(tag);
    if (to == Communicator.NO_PEER) {
      return new NoOperation();
    }
    return new Send(
        messenger, group, layout, data.type, checkRank(group, "destination", to), tag, synchronous);
  }

  /** A blocking standard send. */
  void sendAndWait(Buffer data, int to, int tag) {
    Layout layout = data.layout;
    checkTag(tag);
    if (to == Communicator.NO_PEER) {
      return;
    }
    checkRank(group, "destination", to);
    Send unfinished;
    driver.enter();
    try {
      unfinished = Send.startStandard(messenger, group, layout, data.type, to, tag, 0, 0);
      if (unfinished != null) {
        driver.spin(unfinished);
      }
    } catch (RuntimeException | Error bug) {
      messenger.supervisor.crash(bug);
      throw bug;
    } finally {
      driver.leave();
    }
    if (unfinished != null) {
      Outcomes.complete(endpoint, unfinished);
    }
  }

  /** A blocking receive, beside a standard send unless {@code to} is {@code NO_PEER}. */
  Status exchange(Buffer data, int to, int sendTag, Buffer into, int from, int receiveTag) {
    Layout outgoing = data.layout;
    Layout incoming = into.writable();
    int wanted = tagPattern(receiveTag);
    if (from == Communicator.NO_PEER) {
      sendAndWait(data, to, sendTag);
      return Status.EMPTY;
    }
    int source = sourcePattern(from);
    checkTag(sendTag);
    boolean sends = to != Communicator.NO_PEER;
    if (sends) {
      checkRank(group, "destination", to);
    }
    Send send;
    Receive receive;
    driver.enter();
    try {
      send =
          sends
              ? Send.startStandard(messenger, group, outgoing, data.type, to, sendTag, 0, 0)
              : null;
      receive =
          spare == null
              ? new Receive(messenger, group, incoming, into.type, source, wanted)
              : spare.reuse(incoming, into.type, source, wanted);
      receive.start();
      driver.spin(receive);
      if (send == null && receive.isReusable()) {
        return recycle(receive);
      }
      spare = null;
    } catch (RuntimeException | Error bug) {
      messenger.supervisor.crash(bug);
      throw bug;
    } finally {
      driver.leave();
    }
    return awaitBoth(send, receive);
  }

  Operation receive(Buffer into, int from, int tag) {
    Layout layout = into.writable();
    int wanted = tagPattern(tag);
    if (from == Communicator.NO_PEER) {
      return new NoOperation();
    }
    return new Receive(messenger, group, layout, into.type, sourcePattern(from), wanted);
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

  Operation probe(int from, int tag, boolean claiming) {
    int wanted = tagPattern(tag);
    return from == Communicator.NO_PEER
        ? new NoOperation()
        : new Probe(messenger, group, sourcePattern(from), wanted, claiming);
  }

  Operation receiveWhole(int from, int tag) {
    int wanted = tagPattern(tag);
    return from == Communicator.NO_PEER
        ? new NoOperation()
        : new WholeReceive(messenger, group, sourcePattern(from), wanted);
  }

  private Status recycle(Receive receive) {
    receive.release();
    if (spare == null) {
      spare = receive;
    }
    return new Status(receive.rank(), receive.tag(), receive.type(), receive.bytes());
  }

  private Status awaitBoth(@Nullable Send send, Receive receive) {
    try {
      if (send != null) {
        Outcomes.complete(endpoint, send);
      }
    } catch (RuntimeException failure) {
      endpoint.abandon(receive);
      throw failure;
    }
    Outcomes.complete(endpoint, receive);
    return Outcomes.status(receive);
  }

  static int checkRank(Group group, String role, int rank) {
    if (rank < 0 || rank >= group.size()) {
      String hint =
          (rank == -1 || rank == group.size()) && !role.equals("root") && !role.equals("target")
              ? "; at an edge, use NO_PEER"
              : "";
      throw new IllegalArgumentException(
          "the %s rank is %s, but must be from 0 to %s%s"
              .formatted(role, name(rank), group.size() - 1, hint));
    }
    return rank;
  }

  private int sourcePattern(int from) {
    return from == Communicator.ANY_SOURCE ? Wildcard.ANY : checkRank(group, "source", from);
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

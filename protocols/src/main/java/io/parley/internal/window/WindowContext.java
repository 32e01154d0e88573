package io.parley.internal.window;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.Receive;
import io.parley.internal.request.Send;
import java.nio.ByteBuffer;

/** How the two sides of a window reach their peers. Everything is in the window's ranks. */
record WindowContext(Messenger messenger, Group group) {
  void notify(int rank, ByteBuffer notice) {
    messenger.contexts.notify(group.peerOf(rank), group.windowContext(), notice);
  }

  void notifyOthers(Order order, Failure why) {
    ByteBuffer notice = why.encode(order.encode(Order.INLINE_BYTES));
    for (int rank = 0; rank < group.size(); rank++) {
      if (rank != group.rank()) {
        notify(rank, notice);
      }
    }
  }

  /** Gets and puts with one id go opposite ways, so they have a tag each. */
  PeerOperation send(Layout data, int rank, Order order) {
    return inContext(new Send(messenger, group, data, ElementType.BYTE, rank, tagOf(order), false));
  }

  PeerOperation receive(Layout into, int rank, Order order) {
    return inContext(new Receive(messenger, group, into, ElementType.BYTE, rank, tagOf(order)));
  }

  private PeerOperation inContext(PeerOperation operation) {
    operation.useContext(group.windowContext());
    return operation;
  }

  private static int tagOf(Order order) {
    return (order.id() << 1 | (order.verb() == Order.Verb.GET ? 1 : 0)) & Integer.MAX_VALUE;
  }
}

package io.parley.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a context holds before it opens, and what closing it touches. */
class ContextsTest extends ScriptedTest {
  private static final long CONTEXT = 18;

  @Test
  void everyNoticeThatComesBeforeItsContextOpensIsDelivered() {
    int count = 70_000;
    try (Pair pair = pair(Tuning.Rendezvous.AUTO).connect()) {
      for (int i = 0; i < count; i++) {
        pair.sender.messenger.contexts.notify(1, CONTEXT, ByteBuffer.allocate(4).putInt(i));
      }
      pair.settle();
      var heard = new ArrayList<Integer>();
      pair.receiver.messenger.contexts.open(
          CONTEXT,
          new Contexts.Owner() {
            @Override
            public void onNotice(int peer, ByteBuffer notice) {
              heard.add(notice.getInt());
            }
          });
      assertThat(heard).isEqualTo(IntStream.range(0, count).boxed().toList());
    }
  }

  @Test
  void aPeerThatFloodsUnknownContextsFailsByName() {
    try (Pair pair = pair(Tuning.Rendezvous.AUTO).connect()) {
      Receive receive = pair.receiver.receive(Layout.EMPTY, 0);
      pair.receiver.messenger.peers.get(0).earlyNoticeBytes = 256 << 20;
      pair.sender.messenger.contexts.notify(1, CONTEXT, ByteBuffer.allocate(1).put((byte) 0));
      pair.settle();
      Pair.assertFailed(receive, Failure.Kind.PEER_FAILED, "over 256 MiB of notices");
      pair.sender.peersDeparture = Departure.died(1, "hung up");
    }
  }

  @Test
  void contextsAndDepartedPeersLeaveNoRecord() {
    try (Pair pair = pair(Tuning.Rendezvous.AUTO).connect()) {
      Messenger messenger = pair.receiver.messenger;
      pair.assertStillTalking();
      assertThat(messenger.contexts.all()).isEmpty();

      pair.receiver.peersDeparture = Departure.left(0);
      pair.sender.peersDeparture = Departure.left(1);
      pair.settle();
      assertThat(new Survey(messenger).channelStates()).containsOnlyKeys(0);
      pair.receiver.peersDeparture = null;
      messenger.peers.forgotten(0);
      messenger.runDeferred();
      pair.settle();
      assertThat(new Survey(messenger).channelStates()).isEmpty();
      assertThat(messenger.peers.haveDepartures()).isFalse();
    }
  }
}

package io.parley.internal.request;

import static io.parley.internal.request.Pair.assertFailed;
import static io.parley.internal.request.Pair.assertSucceeded;
import static io.parley.internal.request.Pair.pattern;
import static io.parley.internal.request.ScriptedLink.P;
import static io.parley.internal.request.Tuning.Rendezvous.STREAM;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.FrameKind;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A message leaves as packets, whether it is eager or streamed after a handshake. */
class FragmentationTest extends ScriptedTest {
  private static final FrameKind[] WITH_DATA = {FrameKind.EAGER, FrameKind.MORE, FrameKind.DATA};

  private final byte[] data = pattern(3 * P, 1);
  private final byte[] into = new byte[3 * P];

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void packetsAreFullWhereverTheSegmentsEnd(boolean streamed) {
    assertThat(packetsOf(streamed, 300, 1500, 200, 1)).containsExactly(1000, 1000, 1);
    assertThat(packetsOf(streamed, 1000, 1000)).containsExactly(1000, 1000);
    assertThat(packetsOf(streamed, 0, 999, 0, 1, 0)).containsExactly(1000);
  }

  @Test
  void aStreamIsCutForAnExchangeOnlyWhileALongMessageIsArriving() {
    byte[] message = pattern(8 * 8192, 2);
    var forth = new byte[message.length];
    var back = new byte[message.length];
    try (Pair pair = pair(STREAM).connect()) {
      ScriptedLink link = pair.sender.link;
      link.maxPayloadBytes = 40_000;
      pair.sender.send(Layout.of(message), 0);
      pair.receiver.receive(Layout.of(new byte[message.length]), 0);
      Receive answer = pair.sender.receive(Layout.of(back), 1);
      pair.settle();
      assertThat(link.payloads(WITH_DATA)).hasSize(8).containsOnly(8192);

      link.written.clear();
      pair.receiver.send(Layout.of(message), 1);
      pair.sender.send(Layout.of(message), 1);
      Receive receive = pair.receiver.receive(Layout.of(forth), 1);
      pair.settle();
      assertSucceeded(receive, answer);
      assertThat(link.payloads(WITH_DATA)).containsExactly(40_000, 25_536);
      assertThat(forth).isEqualTo(back).isEqualTo(message);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aPacketThatMeetsBackPressureIsRetriedAndArrivesOnce(boolean streamed) {
    try (Pair pair = pair(STREAM).connect()) {
      pair.sender.link.script = frame -> frame.offset != P;
      Send send = send(pair, Layout.of(data), streamed);
      Receive receive = pair.receiver.receive(Layout.of(into), 0);
      pair.settle();
      assertThat(pair.sender.link.payloads(WITH_DATA)).containsExactly(P);
      assertThat(send.hasEnded() || receive.hasEnded()).as("either ended").isFalse();

      pair.sender.link.script = ScriptedLink.Script.TAKE_ALL;
      pair.settle();
      assertSucceeded(send, receive);
      assertThat(pair.sender.link.payloads(WITH_DATA)).containsExactly(P, P, P);
      assertThat(into).isEqualTo(data);
    }
  }

  @ParameterizedTest
  @CsvSource({"false, true", "false, false", "true, true"})
  void afterAHardErrorTheSendFailsAndTheReceiveNeverSucceeds(
      boolean streamed, boolean postedFirst) {
    try (Pair pair = pair(STREAM).connect()) {
      pair.sender.link.script =
          frame -> {
            if (frame.offset == P) {
              throw new LinkException("the cable was cut");
            }
            return true;
          };
      Receive early = postedFirst ? pair.receiver.receive(Layout.of(into), 0) : null;
      Send send = send(pair, Layout.of(data), streamed);
      pair.settle();
      assertFailed(send, Failure.Kind.PEER_FAILED, "the cable was cut");
      assertThat(pair.receiver.ended).isEmpty();

      pair.receiver.peersDeparture = Departure.died(0, "has gone silent");
      pair.settle();
      Receive receive = postedFirst ? early : pair.receiver.receive(Layout.of(into), 0);
      assertFailed(receive, Failure.Kind.PEER_FAILED, "rank 0 has gone silent");
      assertThat(pair.sender.link.payloads(WITH_DATA)).containsExactly(P);
    }
  }

  @Test
  void aReceivePostedBetweenPacketsTakesOverWhatHasArrived() {
    try (Pair pair = pair(STREAM).connect()) {
      pair.sender.link.script = frame -> frame.offset != 2 * P;
      Send send = pair.sender.send(Layout.of(data), 0);
      pair.settle();
      Receive receive = pair.receiver.receive(Layout.of(into), 0);
      pair.sender.link.script = ScriptedLink.Script.TAKE_ALL;
      pair.settle();

      assertSucceeded(send, receive);
      assertThat(into).isEqualTo(data);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anArenaClosedBetweenPacketsFailsBothRequestsButNotTheChannel(boolean streamed) {
    try (Pair pair = pair(STREAM).connect()) {
      pair.sender.link.script = frame -> frame.offset != P;
      Receive receive = pair.receiver.receive(Layout.of(into), 0);
      Send send;
      try (Arena arena = Arena.ofShared()) {
        send = send(pair, Layout.of(arena.allocate(3 * P)), streamed);
        pair.settle();
      }
      pair.sender.link.script = ScriptedLink.Script.TAKE_ALL;
      pair.settle();

      assertFailed(send, Failure.Kind.OTHER, Layout.CLOSED_ARENA);
      assertFailed(receive, Failure.Kind.OTHER, Layout.CLOSED_ARENA);
      pair.assertStillTalking();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, P, 2 * P})
  void anArenaClosedInsideAStreamedPacketFailsBothRequestsButNotTheChannel(int packetOffset) {
    try (Pair pair = pair(STREAM).connect()) {
      Receive receive = pair.receiver.receive(Layout.of(into), 0);
      Send send = closeArenaInsidePacket(pair, packetOffset);

      assertFailed(send, Failure.Kind.OTHER, Layout.CLOSED_ARENA);
      assertFailed(receive, Failure.Kind.OTHER, Layout.CLOSED_ARENA);
      pair.assertStillTalking();
    }
  }

  /** As a socket that has taken half of the packet: zeros stand for the rest. */
  private static Send closeArenaInsidePacket(Pair pair, int packetOffset) {
    ScriptedLink link = pair.sender.link;
    Arena arena = Arena.ofShared();
    link.script =
        frame -> {
          if (frame.isProvisional() && frame.offset == packetOffset) {
            arena.close();
            link.deliver(frame.carry(new byte[P]));
            link.script = ScriptedLink.Script.TAKE_ALL;
            throw new IllegalStateException("Already closed");
          }
          return true;
        };
    Send send = send(pair, Layout.of(arena.allocate(3 * P)), true);
    pair.settle();
    return send;
  }

  private List<Integer> packetsOf(boolean streamed, int... segmentBytes) {
    var segments = new ArrayList<Layout>();
    int total = 0;
    for (int bytes : segmentBytes) {
      segments.add(Layout.of(Arrays.copyOfRange(data, total, total + bytes)));
      total += bytes;
    }
    Layout message = Layout.concat(segments);
    try (Pair pair = pair(STREAM)) {
      var received = new byte[total];
      Send send = send(pair, message, streamed);
      Receive receive = pair.receiver.receive(Layout.of(received), 0);
      pair.settle();

      assertSucceeded(send, receive);
      assertThat(received).isEqualTo(Arrays.copyOf(data, total));
      assertThat(message.toArray()).as("the caller's list").isEqualTo(received);
      return pair.sender.link.payloads(WITH_DATA);
    }
  }

  private static Send send(Pair pair, Layout message, boolean streamed) {
    return streamed ? pair.sender.sendSync(message, 0) : pair.sender.send(message, 0);
  }
}

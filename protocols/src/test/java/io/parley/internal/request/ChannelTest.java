package io.parley.internal.request;

import static io.parley.internal.request.Pair.E;
import static io.parley.internal.request.Pair.assertFailed;
import static io.parley.internal.request.Pair.assertSucceeded;
import static io.parley.internal.request.Pair.pattern;
import static io.parley.internal.request.Tuning.Rendezvous.GET;
import static io.parley.internal.request.Tuning.Rendezvous.STREAM;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.channel.Channel;
import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.link.LinkException;
import io.parley.internal.match.Wildcard;
import io.parley.internal.wire.FrameKind;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A channel's states and its send queue. */
class ChannelTest extends ScriptedTest {
  private static final int SMALL = 20;
  private static final String CAUSE = "the cable was cut";

  @Test
  void sendsOnAnUnconnectedChannelCauseOneConnectAndArriveInOrder() {
    try (Pair pair = pair(STREAM)) {
      pair.settle();
      assertThat(pair.sender.connects).as("before any send").isZero();
      pair.sender.link.connect = () -> false;
      var sends = new ArrayList<Send>();
      for (int i = 0; i < 100; i++) {
        sends.add(pair.sender.send(Layout.of(pattern(SMALL, i)), i));
        if (i >= 50) {
          pair.step(pair.sender);
        }
        if (i == 90) {
          assertThat(pair.sender.ended).isEmpty();
          pair.sender.link.connect = () -> true;
        }
      }

      assertArriveInOrder(pair, sends);
      assertThat(pair.sender.connects).isEqualTo(1);
      assertThat(pair.receiver.connects).isEqualTo(1);
    }
  }

  @Test
  void aFrameThatMeetsBackPressureGoesBeforeAnyLaterSend() {
    try (Pair pair = pair(STREAM).connect()) {
      var refusals = new AtomicInteger(3);
      pair.sender.link.script = frame -> frame.tag != 0 || refusals.decrementAndGet() < 0;
      assertArriveInOrder(pair, startSends(pair, 3));
      assertThat(refusals).hasValue(-1);
      assertThat(pair.sender.link.payloads(FrameKind.EAGER)).containsExactly(SMALL, SMALL, SMALL);
    }
  }

  @Test
  void theChannelIsInTheBehaviourThatItsLinkAndQueueCallFor() {
    try (Pair pair = pair(STREAM)) {
      Channel channel = pair.sender.messenger.peers.get(1).channel;
      var states = new ArrayList<>(List.of(channel.state()));
      Runnable settle =
          () -> {
            pair.settle();
            states.add(channel.state());
          };
      pair.sender.link.connect = () -> false;
      pair.sender.link.script = frame -> frame.kind == FrameKind.HELLO;
      List<Send> sends = startSends(pair, 2);
      settle.run();
      pair.sender.link.connect = () -> true;
      settle.run();
      pair.sender.link.script = ScriptedLink.Script.TAKE_ALL;
      assertArriveInOrder(pair, sends);
      settle.run();
      pair.sender.link.script = _ -> false;
      pair.sender.messenger.shutdown.closeChannels();
      settle.run();
      pair.sender.peersDeparture = Departure.died(1, "has gone silent");
      settle.run();
      assertThat(states)
          .containsExactly(
              "unconnected", "connecting", "backlogged", "connected", "closing", "failed");
    }
  }

  @Test
  void aHandshakeFramePassesQueuedData() {
    try (Pair pair = pair(STREAM).connect()) {
      pair.sender.link.script = _ -> false;
      List<Send> sends = startSends(pair, 2);
      Send reverse = pair.receiver.sendSync(Layout.EMPTY, 0);
      pair.sender.receive(Layout.EMPTY, 0);
      pair.settle();
      assertThat(reverse.hasEnded()).isFalse();

      pair.sender.link.script = ScriptedLink.Script.TAKE_ALL;
      assertArriveInOrder(pair, sends);
      assertSucceeded(reverse);
      assertThat(pair.sender.link.written)
          .extracting(ScriptedLink.Packet::kind)
          .containsExactly(FrameKind.HELLO, FrameKind.ACCEPT, FrameKind.EAGER, FrameKind.EAGER);
    }
  }

  @Test
  void aQueuedSendCanBeCancelledButAPartlyWrittenOneCannot() {
    try (Pair pair = pair(STREAM).connect()) {
      pair.sender.link.script = frame -> frame.kind != FrameKind.MORE;
      byte[] data = pattern(2 * ScriptedLink.P, 0);
      List<Send> sends =
          List.of(pair.sender.send(Layout.of(data), 0), pair.sender.send(Layout.EMPTY, 1));
      pair.settle();
      assertThat(sends).extracting(Send::cancel).containsExactly(false, true);

      pair.sender.link.script = ScriptedLink.Script.TAKE_ALL;
      var into = new byte[data.length];
      Receive receive = pair.receiver.receive(Layout.of(into), Wildcard.ANY);
      pair.settle();
      assertSucceeded(sends.getFirst(), receive);
      assertThat(into).isEqualTo(data);
      assertThat(pair.sender.link.payloads(FrameKind.EAGER)).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"STREAM", "GET"})
  void anyPatternOfRefusalsKeepsMessagesWholeAndInOrder(Tuning.Rendezvous rendezvous) {
    for (int seed = 0; seed < 20; seed++) {
      var random = new SplittableRandom(seed);
      try (Pair pair = pair(rendezvous)) {
        ScriptedLink.Script erratic = _ -> random.nextInt(3) == 0;
        pair.sender.link.script = erratic;
        pair.receiver.link.script = erratic;
        var sent = new ArrayList<byte[]>();
        var received = new ArrayList<byte[]>();
        while (pair.sender.ended.size() + pair.receiver.ended.size() < 2 * 50) {
          if (sent.size() < 50 && random.nextInt(4) == 0) {
            sent.add(pattern(random.nextInt(1 << random.nextInt(15)), sent.size()));
            pair.sender.send(Layout.of(sent.getLast()), 0);
          }
          if (received.size() < sent.size() && random.nextInt(8) == 0) {
            received.add(new byte[sent.get(received.size()).length]);
            pair.receiver.receive(Layout.of(received.getLast()), 0);
          }
          pair.step(random.nextBoolean() ? pair.sender : pair.receiver);
        }
        pair.sender.ended.forEach(Pair::assertSucceeded);
        pair.receiver.ended.forEach(Pair::assertSucceeded);
        assertThat(received).as("seed %d", seed).containsExactlyElementsOf(sent);
      }
    }
  }

  @Test
  void aHardWriteErrorFailsEveryQueuedSend() {
    try (Pair pair = pair(GET).connect()) {
      pair.sender.link.script = _ -> false;
      List<Send> sends = startTenOfMixedSizes(pair);
      pair.settle();
      assertThat(pair.sender.ended).isEmpty();

      var attempts = new AtomicInteger();
      pair.sender.link.script =
          _ -> {
            attempts.incrementAndGet();
            throw new LinkException(CAUSE);
          };
      assertChannelFails(pair, sends);
      assertThat(attempts).as("writes to the broken link").hasValue(1);
      assertThat(pair.sender.link.timesClosed).isEqualTo(1);
    }
  }

  @Test
  void aHardErrorOnAnIdleChannelIsNotTakenForBackPressure() {
    try (Pair pair = pair(GET).connect()) {
      // The link would take a retry, but must not be offered one.
      pair.sender.link.script =
          _ -> {
            pair.sender.link.script = ScriptedLink.Script.TAKE_ALL;
            throw new LinkException(CAUSE);
          };
      assertChannelFails(pair, startTenOfMixedSizes(pair));
      assertThat(pair.sender.link.payloads(FrameKind.EAGER, FrameKind.ANNOUNCE)).isEmpty();
    }
  }

  @Test
  void aConnectThatCannotStartFailsEveryQueuedSend() {
    try (Pair pair = pair(GET)) {
      pair.sender.connectFailure = new LinkException(CAUSE);
      assertChannelFails(pair, startTenOfMixedSizes(pair));
    }
  }

  @Test
  void aConnectThatFailsLaterFailsEveryQueuedSend() {
    try (Pair pair = pair(GET)) {
      pair.sender.link.connect = () -> false;
      List<Send> sends = startTenOfMixedSizes(pair);
      pair.settle();
      pair.sender.link.connect =
          () -> {
            throw new LinkException(CAUSE);
          };
      assertChannelFails(pair, sends);
      assertThat(pair.sender.link.timesClosed).isEqualTo(1);
    }
  }

  private static List<Send> startSends(Pair pair, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> pair.sender.send(Layout.of(pattern(SMALL, i)), i))
        .toList();
  }

  private static List<Send> startTenOfMixedSizes(Pair pair) {
    return IntStream.range(0, 10)
        .mapToObj(i -> pair.sender.send(Layout.of(new byte[i % 2 == 0 ? SMALL : 4 * E]), 0))
        .toList();
  }

  /** Send i has tag i and the pattern of seed i. */
  private static void assertArriveInOrder(Pair pair, List<Send> sends) {
    pair.settle();
    for (int i = 0; i < sends.size(); i++) {
      var into = new byte[SMALL];
      Receive receive = pair.receiver.receive(Layout.of(into), Wildcard.ANY);
      pair.settle();
      assertSucceeded(sends.get(i), receive);
      assertThat(receive.tag()).isEqualTo(i);
      assertThat(into).isEqualTo(pattern(SMALL, i));
    }
  }

  private static void assertChannelFails(Pair pair, List<Send> queued) {
    pair.settle();
    assertThat(pair.sender.ended).containsExactlyInAnyOrderElementsOf(queued);
    queued.forEach(send -> assertFailed(send, Failure.Kind.PEER_FAILED, CAUSE));
    for (Send later : startTenOfMixedSizes(pair)) {
      assertFailed(later, Failure.Kind.PEER_FAILED, CAUSE);
    }
    pair.settle();
    assertThat(pair.sender.connects).isEqualTo(1);
  }
}

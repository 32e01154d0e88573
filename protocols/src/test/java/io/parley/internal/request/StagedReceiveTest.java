package io.parley.internal.request;

import static io.parley.internal.request.Pair.E;
import static io.parley.internal.request.Pair.assertFailed;
import static io.parley.internal.request.Pair.assertSucceeded;
import static io.parley.internal.request.Pair.pattern;
import static io.parley.internal.request.Tuning.Rendezvous.GET;
import static io.parley.internal.request.Tuning.Rendezvous.STREAM;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.wire.FrameKind;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;

/** A receive into blocks too small to register, which fetches through staging buffers. */
class StagedReceiveTest extends ScriptedTest {
  private static final int BLOCK = 8;

  private final byte[] data = pattern(4 * E, 1);
  private final byte[] memory = new byte[4 * E];

  @Test
  void aSynchronousTruncatedSendIsFetchedOnceAndAcknowledgedOnce() {
    try (Pair pair = pair(GET)) {
      pair.receiver.memory.holdsTransfers = true;
      Send send = pair.sender.sendSync(Layout.of(data), 0);
      Receive receive = pair.receiver.receive(everyOtherBlock(2 * E), 0);
      var atCompletion = new ArrayList<byte[]>();
      receive.listen(_ -> atCompletion.add(memory.clone()));
      pair.settle();
      assertThat(pair.receiver.memory.hasTransfersInFlight()).isTrue();
      assertThat(send.hasEnded() || receive.hasEnded())
          .as("either ended before the fetch")
          .isFalse();

      pair.receiver.memory.holdsTransfers = false;
      pair.settle(
          () ->
              assertThat(!send.hasEnded() || pair.receiver.memory.bytesFetched == 2 * E)
                  .as("the send outlasts the fetch")
                  .isTrue());

      assertSucceeded(send);
      assertFailed(receive, Failure.Kind.TRUNCATED, 4 * E + " bytes");
      assertThat(receive.bytes()).isEqualTo(2 * E);
      assertThat(atCompletion).containsExactly(inEveryOtherBlock(2 * E));
      assertThat(pair.receiver.memory.bytesFetched).isEqualTo(2 * E);
      assertThat(pair.receiver.memory.stagingRequests).as("one for each token").isEqualTo(2);
      assertThat(pair.receiver.link.payloads(FrameKind.ACCEPT, FrameKind.FETCHED)).hasSize(1);
      assertThat(pair.sender.link.payloads(FrameKind.DATA)).isEmpty();
    }
  }

  @Test
  void aStreamMovesOnlyWhatFitsToo() {
    try (Pair pair = pair(STREAM)) {
      Send send = pair.sender.sendSync(Layout.of(data), 0);
      Receive receive = pair.receiver.receive(everyOtherBlock(2 * E), 0);
      pair.settle();

      assertSucceeded(send);
      assertFailed(receive, Failure.Kind.TRUNCATED, 4 * E + " bytes");
      assertThat(memory).isEqualTo(inEveryOtherBlock(2 * E));
      assertThat(pair.sender.link.payloads(FrameKind.DATA).stream().mapToInt(bytes -> bytes).sum())
          .isEqualTo(2 * E);
      assertThat(pair.receiver.link.payloads(FrameKind.ACCEPT, FrameKind.FETCHED)).hasSize(1);
    }
  }

  @Test
  void aContiguousReceiveIsFetchedInPlace() {
    try (Pair pair = pair(GET)) {
      Send send = pair.sender.sendSync(Layout.of(data), 0);
      Receive receive = pair.receiver.receive(Layout.of(memory), 0);
      pair.settle();

      assertSucceeded(send, receive);
      assertThat(memory).isEqualTo(data);
      assertThat(pair.receiver.memory.bytesFetched).isEqualTo(4 * E);
      assertThat(pair.receiver.memory.stagingRequests).isZero();
    }
  }

  @Test
  void withoutStagingBothRequestsFailAndTheRanksGoOn() {
    try (Pair pair = pair(GET)) {
      pair.receiver.memory.refusesStaging = true;
      Send send = pair.sender.send(Layout.of(data), 0);
      Receive receive = pair.receiver.receive(everyOtherBlock(2 * E), 0);
      pair.settle();

      assertFailed(send, Failure.Kind.OTHER, "no memory for staging");
      assertFailed(receive, Failure.Kind.OTHER, "no memory for staging");
      assertThat(memory).containsOnly(0);
      pair.assertStillTalking();
    }
  }

  @Test
  void whenStagingRunsOutHalfwayTheReceiveOutlastsTheGetInFlight() {
    try (Pair pair = pair(GET)) {
      // Leaves the first token with a staging buffer, and the second without.
      pair.sender.sendSync(Layout.of(new byte[2 * BLOCK]), 0);
      pair.receiver.receive(everyOtherBlock(2 * BLOCK), 0);
      pair.settle();
      pair.receiver.memory.refusesStaging = true;
      pair.receiver.memory.holdsTransfers = true;

      Send send = pair.sender.send(Layout.of(data), 0);
      Receive receive = pair.receiver.receive(everyOtherBlock(2 * E), 0);
      pair.settle();
      assertThat(pair.receiver.memory.hasTransfersInFlight()).isTrue();
      assertThat(receive.hasEnded()).isFalse();

      pair.receiver.memory.holdsTransfers = false;
      pair.settle();
      assertFailed(send, Failure.Kind.OTHER, "no memory for staging");
      assertFailed(receive, Failure.Kind.OTHER, "no memory for staging");
    }
  }

  @Test
  void aStridedReceiveOfCapacityZeroNeedsNoStaging() {
    try (Pair pair = pair(GET)) {
      pair.receiver.memory.refusesStaging = true;
      Send send = pair.sender.sendSync(Layout.of(data), 0);
      Receive receive = pair.receiver.receive(everyOtherBlock(0), 0);
      pair.settle();

      assertSucceeded(send);
      assertFailed(receive, Failure.Kind.TRUNCATED, "holds 0 bytes");
      assertThat(pair.receiver.memory.stagingRequests).isZero();
      assertThat(memory).containsOnly(0);
    }
  }

  private Layout everyOtherBlock(int capacity) {
    return Layout.of(memory).strided(0, capacity / BLOCK, BLOCK, 2 * BLOCK);
  }

  private byte[] inEveryOtherBlock(int bytes) {
    var expected = new byte[memory.length];
    for (int at = 0; at < bytes; at += BLOCK) {
      System.arraycopy(data, at, expected, 2 * at, BLOCK);
    }
    return expected;
  }
}

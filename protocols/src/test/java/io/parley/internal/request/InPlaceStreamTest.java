package io.parley.internal.request;

import static io.parley.internal.request.Pair.assertFailed;
import static io.parley.internal.request.Pair.assertSucceeded;
import static io.parley.internal.request.Pair.pattern;
import static io.parley.internal.request.Tuning.Rendezvous.STREAM;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A stream on a link that reads straight into users' memory. */
class InPlaceStreamTest extends ScriptedTest {
  private static final int BYTES = 10_000;

  private final byte[] data = pattern(BYTES, 1);

  @ParameterizedTest(name = "native: {0}")
  @ValueSource(booleans = {false, true})
  void aMessageArrivesWholeAndIsCountedOnce(boolean isNative) {
    try (Pair pair = sockets()) {
      MemorySegment into =
          isNative ? Arena.ofAuto().allocate(BYTES) : MemorySegment.ofArray(new byte[BYTES]);
      Send send = pair.sender.send(Layout.of(data), 0);
      Receive receive = receiveHalfAFrame(pair, into);
      pair.settle();
      assertSucceeded(send, receive);
      assertThat(into.toArray(JAVA_BYTE)).isEqualTo(data);
      assertThat(pair.receiver.messenger.counters.streamedBytes).isEqualTo(BYTES);
    }
  }

  @ParameterizedTest(name = "blocks of {0} bytes")
  @ValueSource(ints = {100, 1250, 5000})
  void aLayoutOfSeveralSegmentsIsFilledAndItsGapsAreLeft(int blockBytes) {
    try (Pair pair = sockets()) {
      Layout memory = Layout.of(Arena.ofAuto().allocate(2 * BYTES));
      Layout blocks = memory.strided(0, BYTES / blockBytes, blockBytes, 2L * blockBytes);
      Layout gaps = memory.strided(blockBytes, BYTES / blockBytes, blockBytes, 2L * blockBytes);
      Send send = pair.sender.send(Layout.of(data), 0);
      Receive receive = pair.receiver.receive(blocks, 0);
      pair.settle();
      assertSucceeded(send, receive);
      assertThat(blocks.toArray()).isEqualTo(data);
      assertThat(gaps.toArray()).containsOnly(0);
    }
  }

  @ParameterizedTest(name = "{0} bytes fit")
  @ValueSource(ints = {1200, 1700, 2000})
  void nothingIsWrittenPastABufferThatEndsInsideAFrame(int fitting) {
    try (Pair pair = sockets()) {
      MemorySegment memory = Arena.ofAuto().allocate(BYTES);
      pair.sender.send(Layout.of(data), 0);
      Receive receive = receiveHalfAFrame(pair, memory.asSlice(0, fitting));
      pair.settle();
      assertFailed(receive, Failure.Kind.TRUNCATED, "larger buffer");
      assertThat(memory.toArray(JAVA_BYTE))
          .isEqualTo(Arrays.copyOf(Arrays.copyOf(data, fitting), BYTES));
    }
  }

  @Test
  void anArenaClosedInsideAFrameFailsOnlyItsMessage() {
    try (Pair pair = sockets()) {
      pair.sender.send(Layout.of(data), 0);
      Receive receive;
      try (Arena arena = Arena.ofShared()) {
        receive = receiveHalfAFrame(pair, arena.allocate(BYTES));
      }
      pair.settle();
      assertThat(receive.failure().message()).contains("arena");
      pair.assertStillTalking();
    }
  }

  @Test
  void aReceiveThatFailsInsideAFrameIsNotWrittenToAgain() {
    try (Pair pair = sockets()) {
      MemorySegment into = Arena.ofAuto().allocate(BYTES);
      pair.sender.send(Layout.of(data), 0);
      Receive receive = receiveHalfAFrame(pair, into);
      receive.tell(new RequestEvent.Faulted("the test gave up"));
      while (!receive.hasEnded()) {
        pair.step(pair.sender);
        pair.step(pair.receiver);
      }
      into.fill((byte) 0);
      pair.settle();
      assertThat(into.toArray(JAVA_BYTE)).containsOnly(0);
      pair.assertStillTalking();
    }
  }

  private Pair sockets() {
    Pair pair = pair(STREAM).connect();
    pair.sender.link.actsAsSocket = true;
    pair.receiver.link.actsAsSocket = true;
    return pair;
  }

  private static Receive receiveHalfAFrame(Pair pair, MemorySegment into) {
    Receive receive = pair.receiver.receive(Layout.of(into), 0);
    for (int step = 0; step < 20 && !pair.receiver.link.isInsideAFrame(); step++) {
      pair.step(pair.sender);
      pair.step(pair.receiver);
    }
    assertThat(pair.receiver.link.isInsideAFrame()).as("inside a frame").isTrue();
    return receive;
  }
}

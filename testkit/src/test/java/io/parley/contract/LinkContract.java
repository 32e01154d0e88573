package io.parley.contract;

import static io.parley.contract.Eventually.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What every {@link Link}, real or simulated, must do. */
abstract class LinkContract {
  /** So many fruitless attempts in a row mean that nothing more will happen. */
  private static final int QUIET_ROUNDS = 100;

  private static final long MOST_BUFFERED_BYTES = 32 << 20;

  LinkEnd near;
  LinkEnd far;
  private int framesMade;

  /** The two ends of a new link, which need not have finished connecting. */
  abstract List<Link> open() throws Exception;

  /** Does what a transport does between calls to its links. */
  void advance() {}

  /** Frees whatever {@link #open} made besides the ends. */
  void release() {}

  @BeforeEach
  final void connect() throws Exception {
    List<Link> ends = open();
    near = new LinkEnd(ends.get(0));
    far = new LinkEnd(ends.get(1));
    until(
        "both ends are connected",
        () -> {
          advance();
          boolean nearConnected = near.link.finishConnect();
          return far.link.finishConnect() && nearConnected;
        });
  }

  @AfterEach
  final void disconnect() {
    try {
      if (near != null) {
        near.link.close();
      }
      if (far != null) {
        far.link.close();
      }
    } finally {
      release();
    }
  }

  @Test
  void anIdleLinkStaysConnectedAndGivesNoFrames() throws Exception {
    assertNothingMoreArrives();
    assertThat(near.link.finishConnect()).isTrue();
    assertThat(near.link.maxPayloadBytes()).isPositive();
  }

  @Test
  void framesArriveWholeAndInOrderInBothDirectionsAtOnce() throws Exception {
    var random = new SplittableRandom(1);
    for (int i = 0; i < 500; i++) {
      near.enqueue(frame(random.nextInt(near.link.maxPayloadBytes() + 1)));
      far.enqueue(frame(random.nextInt(64)));
    }
    exchange();
    assertThat(far.received).hasSize(500);
    assertThat(near.received).hasSize(500);
  }

  /** A link may use its idle polls to prepare the memory that it will write next. */
  @Test
  void framesNotYetReadSurviveTheIdlePollsOfTheirWriter() throws Exception {
    for (int round = 0; round < 40; round++) {
      near.enqueue(frame(Link.CONTROL_PAYLOAD_BYTES));
      near.enqueue(frame(near.link.maxPayloadBytes()));
      near.enqueue(frame(near.link.maxPayloadBytes()));
      for (int write = 0; write < 3; write++) {
        near.write();
      }
      for (int poll = 0; poll < 20; poll++) {
        assertThat(near.read()).isZero();
      }
      exchange();
    }
    assertThat(far.received).hasSize(120);
  }

  @Test
  void theLargestHeaderTravelsWithEveryPromisedPayloadSize() throws Exception {
    int most = near.link.maxPayloadBytes();
    int[] sizes = {0, 1, 7, 8, 9, 31, 32, 33, most - 1, most, Link.CONTROL_PAYLOAD_BYTES};
    for (int size : sizes) {
      Frame frame = frame(size);
      frame.address(ElementType.BYTE, 1, 1, 1, 1, 0);
      frame.total = frame.offset = 1;
      frame.target = frame.origin = -1;
      assertThat(frame.headerBytes()).isEqualTo(Header.MAX_BYTES);
      near.enqueue(frame);
    }
    near.enqueue(new Frame(FrameKind.BYE));
    exchange();
    assertThat(far.received).hasSize(sizes.length + 1);
  }

  @Test
  void aFrameBeginsAnywhereInAScatteredPayload() throws Exception {
    Layout scattered = Layout.of(Noise.of(4096, 2)).strided(3, 300, 5, 13);
    for (int position = 0; position < 200; position++) {
      near.enqueue(frame(0).carry(scattered, position, Link.CONTROL_PAYLOAD_BYTES));
    }
    exchange();
    assertThat(far.received).hasSize(200);
  }

  @Test
  void aFullLinkRefusesLosesNothingAndRecovers() throws Exception {
    for (int round = 0; round < 2; round++) {
      assertThat(fill(near)).as("bytes taken with no reader").isPositive();
      assertThat(near.isFlushed()).isFalse();
      exchange();
    }
  }

  @Test
  void aFullDirectionDoesNotHoldUpTheOther() throws Exception {
    fill(near);
    far.enqueue(frame(100));
    until(
        "the frame has come the other way",
        () -> {
          advance();
          far.write();
          return near.read() > 0;
        });
    assertThat(near.received).isEqualTo(far.sent);
  }

  @Test
  void oneReadPassesOnOnlyPartOfALongBacklog() throws Exception {
    fill(near, 0);
    until(
        "a frame is read",
        () -> {
          advance();
          return far.read() > 0;
        });
    assertThat(far.received).hasSizeLessThan(near.sent.size());
  }

  @Test
  void aWriteFromAClosedArenaTakesNothing() throws Exception {
    Frame frame = frame(0);
    try (Arena arena = Arena.ofShared()) {
      frame.carry(Layout.of(arena.allocate(500)), 0, 500);
    }
    near.enqueue(frame(10));
    near.enqueue(frame);
    assertThatThrownBy(this::flushNear).isInstanceOf(IllegalStateException.class);

    frame.carry(Noise.of(500, 3));
    near.enqueue(frame(10));
    exchange();
    assertThat(far.received).hasSize(3);
  }

  /** A link may send these from where they lie, without a copy. */
  @Test
  void largeStreamedPayloadsInNativeMemoryArriveWhole() throws Exception {
    int bytes = near.link.maxPayloadBytes();
    MemorySegment memory = Arena.ofAuto().allocate(bytes + 40L);
    memory.copyFrom(MemorySegment.ofArray(Noise.of(bytes + 40, 4)));
    for (int position = 0; position < 40; position++) {
      near.enqueue(new Frame(FrameKind.DATA).carry(Layout.of(memory), position, bytes));
    }
    exchange();
    assertThat(far.received).hasSize(40);
  }

  @ParameterizedTest
  @EnumSource(names = {"EAGER", "DATA"})
  void aLargeWriteFromAClosedArenaLeavesTheLinkWhole(FrameKind kind) throws Exception {
    int bytes = near.link.maxPayloadBytes();
    var frame = new Frame(kind);
    try (Arena arena = Arena.ofShared()) {
      frame.carry(Layout.of(arena.allocate(bytes)), 0, bytes);
    }
    near.enqueue(frame(10));
    near.enqueue(frame);
    assertThatThrownBy(this::flushNear).isInstanceOf(IllegalStateException.class);

    frame.carry(Noise.of(bytes, 3));
    exchange();
    assertThat(far.received).hasSize(2);
  }

  @ParameterizedTest(name = "{0} frames")
  @ValueSource(ints = {0, 40})
  void whatWasWrittenBeforeACloseIsReadAndThenTheLinkEnds(int frames) throws Exception {
    for (int i = 0; i < frames; i++) {
      near.enqueue(frame(i));
    }
    flushNear();
    LinkEnd closed = near;
    near = null;
    closed.link.close();

    assertThatThrownBy(
            () ->
                until(
                    "the close is seen",
                    () -> {
                      advance();
                      far.read();
                      return false;
                    }))
        .isInstanceOf(LinkException.class);
    assertThat(far.received).hasSize(frames).isEqualTo(closed.sent);
    assertThatThrownBy(far::read).as("it ends for good").isInstanceOf(LinkException.class);
  }

  final Frame frame(int payloadBytes) {
    var frame = new Frame(FrameKind.EAGER);
    frame.tag = ++framesMade;
    return frame.carry(Noise.of(payloadBytes, framesMade));
  }

  private void flushNear() throws Exception {
    until(
        "every frame is written",
        () -> {
          advance();
          near.write();
          return near.isFlushed();
        });
  }

  private long fill(LinkEnd end) throws LinkException {
    return fill(end, Link.CONTROL_PAYLOAD_BYTES);
  }

  /** Writes, while nobody reads, until the link takes no more. Returns how much it took. */
  private long fill(LinkEnd end, int payloadBytes) throws LinkException {
    long total = 0;
    for (int refusals = 0; refusals < QUIET_ROUNDS; ) {
      if (end.isFlushed()) {
        end.enqueue(frame(payloadBytes));
      }
      int taken = end.write();
      total += taken;
      assertThat(total).as("bytes buffered").isLessThan(MOST_BUFFERED_BYTES);
      if (taken == 0) {
        refusals++;
        advance();
      } else {
        refusals = 0;
      }
    }
    return total;
  }

  /** Moves all that is queued, and checks that each side got exactly what the other wrote. */
  final void exchange() throws Exception {
    // Patience is for a stall, and not for the whole: TLS is slow until it has been compiled.
    while (!near.isFlushed()
        || !far.isFlushed()
        || far.received.size() < near.sent.size()
        || near.received.size() < far.sent.size()) {
      until(
          "something moves",
          () -> {
            advance();
            return near.write() + far.write() + near.read() + far.read() > 0;
          });
    }
    assertNothingMoreArrives();
    assertThat(far.received).isEqualTo(near.sent);
    assertThat(near.received).isEqualTo(far.sent);
  }

  private void assertNothingMoreArrives() throws LinkException {
    for (int i = 0; i < QUIET_ROUNDS; i++) {
      advance();
      assertThat(near.read() + far.read()).as("frames that nobody wrote").isZero();
    }
  }
}

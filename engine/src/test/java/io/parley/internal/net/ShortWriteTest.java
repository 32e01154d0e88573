package io.parley.internal.net;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.internal.layout.Layout;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.FrameKind;
import io.parley.internal.wire.Header;
import java.io.ByteArrayOutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** A socket may take any part of a write. The link still sends each frame whole, once, in order. */
class ShortWriteTest {
  private static final int LARGE = 40_000;

  /** Takes as many bytes as it has room for. */
  private static final class NarrowPipe implements Pipe {
    final ByteArrayOutputStream taken = new ByteArrayOutputStream();
    int room;
    Runnable afterWrite = () -> {};

    @Override
    public SocketChannel socket() {
      throw new UnsupportedOperationException();
    }

    @Override
    public int read(ByteBuffer into) {
      return 0;
    }

    @Override
    public void write(ByteBuffer first, ByteBuffer second) {
      for (ByteBuffer source : second == null ? List.of(first) : List.of(first, second)) {
        var bytes = new byte[Math.min(room, source.remaining())];
        source.get(bytes);
        taken.writeBytes(bytes);
        room -= bytes.length;
      }
      afterWrite.run();
    }
  }

  private final NarrowPipe pipe = new NarrowPipe();
  private final TcpLink link = new TcpLink(pipe);
  private final ByteArrayOutputStream expected = new ByteArrayOutputStream();
  private final SplittableRandom random = new SplittableRandom(1);

  @Test
  void theRestOfASmallFrameGoesBeforeAnyLaterOne() throws LinkException {
    for (int room = 0; room < Header.PREFIX_BYTES + 20; room++) {
      pipe.room = room;
      assertThat(offer(new Frame(FrameKind.EAGER).carry(noise(20)))).isTrue();
      link.push();
      assertThat(link.holdsBytes()).isTrue();
      assertThat(offer(new Frame(FrameKind.EAGER).carry(noise(20)))).isTrue();
      assertAllArrives();
    }
  }

  @Test
  void aFrameSentFromNativeMemoryNeedsThatMemoryNoMoreOnceItIsTaken() throws LinkException {
    int before = Header.PREFIX_BYTES + 20;
    for (int room :
        new int[] {0, 5, before, before + 1, before + 8, before + 9, LARGE, 2 * LARGE}) {
      offer(new Frame(FrameKind.EAGER).carry(noise(20)));
      pipe.room = room;
      MemorySegment memory = Arena.ofAuto().allocateFrom(JAVA_BYTE, noise(LARGE));
      assertThat(offer(streamed(memory))).as("with room for %d", room).isEqualTo(room > before);
      memory.fill((byte) 0);
      offer(new Frame(FrameKind.CONFIRM));
      assertAllArrives();
    }
  }

  @Test
  void zerosFinishAFrameWhoseArenaClosesWhenHalfOfItHasLeft() throws LinkException {
    offer(new Frame(FrameKind.EAGER).carry(noise(LARGE)));
    assertAllArrives();
    byte[] data = noise(LARGE);
    Arena arena = Arena.ofShared();
    pipe.room = Header.PREFIX_BYTES + LARGE / 2;
    pipe.afterWrite = arena::close;
    assertThatThrownBy(() -> link.write(streamed(arena.allocateFrom(JAVA_BYTE, data))))
        .isInstanceOf(IllegalStateException.class);

    pipe.afterWrite = () -> {};
    Arrays.fill(data, LARGE / 2, LARGE, (byte) 0);
    expect(streamed(MemorySegment.ofArray(data)));
    offer(new Frame(FrameKind.ABORT));
    assertAllArrives();
  }

  private static Frame streamed(MemorySegment memory) {
    return new Frame(FrameKind.DATA).carry(Layout.of(memory), 0, LARGE);
  }

  private boolean offer(Frame frame) throws LinkException {
    boolean taken = link.write(frame);
    if (taken) {
      expect(frame);
    }
    return taken;
  }

  private void expect(Frame frame) {
    var bytes = new byte[frame.bytes()];
    frame.copyTo(MemorySegment.ofArray(bytes), 0);
    expected.writeBytes(bytes);
  }

  private void assertAllArrives() {
    pipe.room = Integer.MAX_VALUE;
    link.push();
    assertThat(link.holdsBytes()).isFalse();
    assertThat(pipe.taken.toByteArray()).isEqualTo(expected.toByteArray());
  }

  private byte[] noise(int bytes) {
    var array = new byte[bytes];
    random.nextBytes(array);
    return array;
  }
}

package io.parley.internal.net;

import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Frames on a pipe that never blocks. Small ones collect in a buffer until they are pushed; a large
 * payload in native memory is gathered straight from where it lies.
 */
final class TcpLink implements Link {
  private static final int MAX_PAYLOAD_BYTES = 512 * 1024;
  static final int MAX_FRAME_BYTES = MAX_PAYLOAD_BYTES + Header.MAX_BYTES;

  /** A buffer grows to its full size only for a frame of over half of this. */
  static final int FIRST_BUFFER_BYTES = 128 * 1024;

  /** So much is worth a system call of its own. */
  private static final int PUSH_BYTES = 96 * 1024;

  private static final int GATHER_BYTES = 32 * 1024;

  private final Pipe pipe;
  private final TcpInlet inlet;

  /** Holds unsent bytes from its position to its limit. */
  private ByteBuffer out = ByteBuffer.allocateDirect(FIRST_BUFFER_BYTES).limit(0);

  private MemorySegment outMemory = memoryOf(out);

  private @Nullable IOException writeFailure;

  TcpLink(Pipe pipe) {
    this.pipe = pipe;
    this.inlet = new TcpInlet(pipe);
  }

  @Override
  public boolean finishConnect() {
    return true;
  }

  @Override
  public int maxPayloadBytes() {
    return MAX_PAYLOAD_BYTES;
  }

  /** Fewer than usual, since each costs the kernel more than the overlap gains. */
  @Override
  public int pieceBytes(long messageBytes) {
    return Link.super.pieceBytes(4 * messageBytes);
  }

  /** Only the plain socket is sure to take nothing from a closed arena. */
  @Override
  public boolean copiesUnlessPadded(MemorySegment payload) {
    return pipe instanceof Pipe.Plain && payload.isNative() && !isGlobal(payload);
  }

  @Override
  public int write(Frame frame, int skip) throws LinkException {
    int rest = frame.bytes() - skip;
    MemorySegment payload = rest < GATHER_BYTES ? null : gatherablePayloadOf(frame);
    int wanted = payload == null ? rest : Math.max(0, frame.headerBytes() - skip);
    if (wanted > FIRST_BUFFER_BYTES / 2 && out.capacity() == FIRST_BUFFER_BYTES) {
      out = ByteBuffer.allocateDirect(MAX_FRAME_BYTES).put(out).flip();
      outMemory = memoryOf(out);
    }
    if (wanted > out.capacity() - out.limit()) {
      push();
    }
    if (writeFailure != null) {
      throw new LinkException("its connection broke", writeFailure);
    }
    int end = out.limit();
    if (wanted > out.capacity() - end) {
      return 0;
    }
    int taken = wanted;
    if (taken == frame.bytes()) {
      frame.copyTo(outMemory, end);
    } else {
      frame.copyPartTo(skip, taken, outMemory, end);
    }
    out.limit(end + taken);
    if (payload != null) {
      try {
        ByteBuffer gathered = payload.asSlice(skip + taken - frame.headerBytes()).asByteBuffer();
        send(gathered);
        taken += gathered.position();
      } catch (IllegalStateException closedArena) {
        out.limit(end);
        throw closedArena;
      }
    } else if (out.remaining() >= PUSH_BYTES) {
      push();
    }
    return taken;
  }

  @Override
  public boolean holdsBytes() {
    return writeFailure == null && (out.hasRemaining() || pipe.holdsBytes());
  }

  @Override
  public void push() {
    if (holdsBytes()) {
      send(null);
    }
  }

  @Override
  public int read(Reader frames) throws LinkException {
    return inlet.read(frames);
  }

  @Override
  public void close() {
    push();
    pipe.close();
  }

  /**
   * Null unless it is native, and the frame could be finished if its arena closed: half a frame
   * cannot be taken back.
   */
  private @Nullable MemorySegment gatherablePayloadOf(Frame frame) {
    MemorySegment payload = frame.contiguousPayload();
    if (payload == null || !payload.isNative()) {
      return null;
    }
    return isGlobal(payload) || (frame.mayBePadded && copiesUnlessPadded(payload)) ? payload : null;
  }

  private static boolean isGlobal(MemorySegment memory) {
    return memory.scope().equals(Arena.global().scope());
  }

  static MemorySegment memoryOf(ByteBuffer buffer) {
    return MemorySegment.ofBuffer(buffer.duplicate().clear());
  }

  private void send(@Nullable ByteBuffer following) {
    try {
      pipe.write(out, following);
    } catch (IOException failure) {
      writeFailure = failure;
    }
    if (!out.hasRemaining()) {
      out.limit(0);
    }
  }
}

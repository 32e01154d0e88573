package io.parley.internal.net;

import io.parley.internal.layout.Layout;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.io.IOException;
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

  /** This many buffered bytes are worth a system call of their own. */
  private static final int PUSH_BYTES = 96 * 1024;

  private static final int GATHER_BYTES = 32 * 1024;

  private final Pipe pipe;
  private final TcpReader reader;

  /** Holds unsent bytes from its position to its limit. */
  private ByteBuffer out = ByteBuffer.allocateDirect(FIRST_BUFFER_BYTES).limit(0);

  private MemorySegment outMemory = memoryOf(out);

  private @Nullable IOException writeFailure;

  TcpLink(Pipe pipe) {
    this.pipe = pipe;
    this.reader = new TcpReader(pipe);
  }

  @Override
  public boolean finishConnect() {
    return pipe.isReady();
  }

  @Override
  public int maxPayloadBytes() {
    return MAX_PAYLOAD_BYTES;
  }

  /**
   * TCP uses fewer chunks than other links, since each costs the kernel more than the overlap
   * gains.
   */
  @Override
  public int pieceBytes(long messageBytes) {
    return Link.super.pieceBytes(4 * messageBytes);
  }

  @Override
  public boolean write(Frame frame) throws LinkException {
    int bytes = frame.bytes();
    if (bytes > FIRST_BUFFER_BYTES / 2 && out.capacity() == FIRST_BUFFER_BYTES) {
      out = ByteBuffer.allocateDirect(MAX_FRAME_BYTES).put(out).flip();
      outMemory = memoryOf(out);
    }
    if (bytes > out.capacity() - out.limit()) {
      push();
    }
    if (writeFailure != null) {
      throw new LinkException("its connection broke", writeFailure);
    } else if (bytes > out.capacity() - out.limit()) {
      return false;
    }
    MemorySegment payload = gatherablePayloadOf(frame);
    if (payload != null) {
      return gather(frame, payload);
    }
    frame.copyTo(outMemory, out.limit());
    out.limit(out.limit() + bytes);
    if (out.remaining() >= PUSH_BYTES) {
      push();
    }
    return true;
  }

  @Override
  public boolean holdsBytes() {
    return writeFailure == null && (out.hasRemaining() || pipe.holdsBytes());
  }

  @Override
  public void push() {
    if (holdsBytes()) {
      send(null);
      rewindIfEmpty();
    }
  }

  @Override
  public int read(Reader frames) throws LinkException {
    return reader.read(frames);
  }

  @Override
  public void close() {
    push();
    pipe.close();
  }

  /**
   * Null unless it is long, native and provisional: its arena may close when half of it has left.
   * Only the plain socket is sure to take nothing from an arena that is closed already.
   */
  private @Nullable MemorySegment gatherablePayloadOf(Frame frame) {
    MemorySegment payload =
        frame.payloadBytes() >= GATHER_BYTES && frame.isProvisional() && !(pipe instanceof TlsPipe)
            ? frame.contiguousPayload()
            : null;
    return payload != null && payload.isNative() ? payload : null;
  }

  /** Gives the socket the payload where it lies, and buffers what the socket does not take. */
  private boolean gather(Frame frame, MemorySegment payload) {
    ByteBuffer rest = payload.asByteBuffer();
    int frameStart = out.limit();
    out.limit((int) frame.encode(outMemory, frameStart, frame.payloadBytes()));
    try {
      send(rest);
    } finally {
      if (out.position() <= frameStart) {
        out.limit(frameStart);
      }
    }
    if (out.limit() == frameStart) {
      rewindIfEmpty();
      return false;
    }
    rewindIfEmpty();
    int at = out.limit();
    out.limit(at + rest.remaining());
    try {
      Layout.of(payload).pack(rest.position(), rest.remaining(), outMemory, at);
    } catch (IllegalStateException closedArena) {
      // Half a frame cannot be taken back, and the buffer may still hold other messages' bytes.
      out.put(at, new byte[rest.remaining()]);
      throw closedArena;
    }
    return true;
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
  }

  private void rewindIfEmpty() {
    if (!out.hasRemaining()) {
      out.limit(0);
    }
  }
}

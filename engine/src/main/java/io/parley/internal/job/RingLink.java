package io.parley.internal.job;

import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.agrona.MutableDirectBuffer;
import org.agrona.concurrent.ControlledMessageHandler;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.OneToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;

/** The in-JVM link: a ring in each direction, which the collector frees when both ends are gone. */
public final class RingLink implements Link, ControlledMessageHandler {
  private static final int RING_BYTES = 256 * 1024;
  private static final int MAX_PAYLOAD_BYTES = 16 * 1024;
  private static final int FRAMES_PER_READ = 16;
  private static final int FRAME = 1;

  /** One direction. */
  public static final class Ring {
    private final ByteBuffer bytes =
        ByteBuffer.allocateDirect(RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH);
    private final MemorySegment memory = MemorySegment.ofBuffer(bytes);
    private final OneToOneRingBuffer frames = new OneToOneRingBuffer(new UnsafeBuffer(bytes));
    private volatile boolean writerClosed;
  }

  private final Ring out;
  private final Ring in;
  private final Doorbell peerDoorbell;
  private Reader reader = (_, _, _) -> {};
  private int unannouncedBytes;

  /** The other end has the same rings, swapped. For a link to oneself they are one ring. */
  public RingLink(Ring out, Ring in, Doorbell peerDoorbell) {
    this.out = out;
    this.in = in;
    this.peerDoorbell = peerDoorbell;
  }

  static RingLink toSelf(Doorbell doorbell) {
    var ring = new Ring();
    return new RingLink(ring, ring, doorbell);
  }

  @Override
  public boolean finishConnect() {
    return true;
  }

  @Override
  public int maxPayloadBytes() {
    return MAX_PAYLOAD_BYTES;
  }

  @Override
  public int write(Frame frame, int skip) {
    int bytes = frame.bytes();
    int index = out.frames.tryClaim(FRAME, bytes);
    if (index >= 0) {
      try {
        frame.copyTo(out.memory, index);
      } catch (RuntimeException | Error failure) {
        out.frames.abort(index);
        throw failure;
      }
      out.frames.commit(index);
    }
    peerDoorbell.ring();
    return index < 0 ? 0 : bytes;
  }

  @Override
  public int read(Reader frames) throws LinkException {
    if (reader != frames) {
      reader = frames;
    }
    int count = in.frames.controlledRead(this, FRAMES_PER_READ);
    if (count == 0 && in.writerClosed && in.frames.size() == 0) {
      throw new LinkException("it closed the link");
    }
    if (unannouncedBytes >= RING_BYTES / 4) {
      unannouncedBytes = 0;
      peerDoorbell.ring();
    }
    return count;
  }

  @Override
  public Action onMessage(int type, MutableDirectBuffer buffer, int index, int length) {
    unannouncedBytes += length;
    reader.onFrame(in.memory, index, length);
    return reader.wantsPause() ? Action.BREAK : Action.CONTINUE;
  }

  @Override
  public void close() {
    out.writerClosed = true;
    peerDoorbell.ring();
  }
}

package io.parley.internal.host;

import static java.util.Objects.requireNonNull;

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
import org.jspecify.annotations.Nullable;

/**
 * The in-JVM link. Each direction is a queue until the reader's budget grants it a ring, which in a
 * small job is from the first frame. The collector frees both when both ends are gone.
 */
final class RingLink implements Link, ControlledMessageHandler {
  private static final int RING_BYTES = 256 * 1024;
  private static final int MAX_PAYLOAD_BYTES = 16 * 1024;
  private static final int FRAMES_PER_READ = 16;
  private static final int FRAME = 1;

  private static final class Ring {
    private final ByteBuffer bytes =
        ByteBuffer.allocateDirect(RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH);
    private final MemorySegment memory = MemorySegment.ofBuffer(bytes);
    private final OneToOneRingBuffer frames = new OneToOneRingBuffer(new UnsafeBuffer(bytes));
  }

  /** What the two ends share of one direction. */
  static final class Direction {
    private final InboundBudget budget;
    private final FrameQueue queue;

    /** Set after the last frame has been queued. */
    private volatile @Nullable Ring ring;

    private volatile boolean writerClosed;

    Direction(InboundBudget readersBudget, Doorbell writer) {
      this.budget = readersBudget;
      this.queue = new FrameQueue(readersBudget, writer);
    }
  }

  private final Direction outbound;
  private final Direction inbound;
  private final Doorbell peerDoorbell;
  private @Nullable Ring out;

  /** Set once the queue before it has been read. */
  private @Nullable Ring in;

  private long framesQueued;
  private Reader reader = (_, _, _) -> {};
  private int unannouncedBytes;

  /** The other end has the same directions, swapped. For a link to oneself they are one. */
  RingLink(Direction outbound, Direction inbound, Doorbell peerDoorbell) {
    this.outbound = outbound;
    this.inbound = inbound;
    this.peerDoorbell = peerDoorbell;
  }

  static RingLink toSelf(Doorbell doorbell) {
    var loop = new Direction(new InboundBudget(1), doorbell);
    return new RingLink(loop, loop, doorbell);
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
  public boolean write(Frame frame) {
    Ring ring = out;
    if (ring == null) {
      return writeWithoutRing(frame);
    }
    int bytes = frame.bytes();
    int index = ring.frames.tryClaim(FRAME, bytes);
    if (index >= 0) {
      try {
        frame.copyTo(ring.memory, index);
      } catch (RuntimeException | Error failure) {
        ring.frames.abort(index);
        throw failure;
      }
      ring.frames.commit(index);
    }
    peerDoorbell.ring();
    return index >= 0;
  }

  @Override
  public int read(Reader frames) throws LinkException {
    Ring ring = in;
    if (ring == null) {
      return readWithoutRing(frames);
    }
    if (reader != frames) {
      reader = frames;
    }
    int count = ring.frames.controlledRead(this, FRAMES_PER_READ);
    if (count == 0 && inbound.writerClosed && ring.frames.size() == 0) {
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
    reader.onFrame(requireNonNull(in).memory, index, length);
    return reader.wantsPause() ? Action.BREAK : Action.CONTINUE;
  }

  @Override
  public void close() {
    outbound.writerClosed = true;
    inbound.queue.discard();
    peerDoorbell.ring();
  }

  private boolean writeWithoutRing(Frame frame) {
    if (outbound.budget.grantsRing(framesQueued)) {
      out = new Ring();
      outbound.ring = out;
      return write(frame);
    }
    boolean taken = outbound.queue.offer(frame);
    framesQueued += taken ? 1 : 0;
    peerDoorbell.ring();
    return taken;
  }

  private int readWithoutRing(Reader frames) throws LinkException {
    // In the reverse of the order in which the writer sets them, so that no frame is passed over.
    boolean closed = inbound.writerClosed;
    Ring ring = inbound.ring;
    if (!inbound.queue.isEmpty()) {
      return inbound.queue.read(frames, FRAMES_PER_READ);
    } else if (ring != null) {
      in = ring;
      return read(frames);
    } else if (closed) {
      throw new LinkException("it closed the link");
    }
    return 0;
  }
}

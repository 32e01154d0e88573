package io.parley.testkit.internal;

import io.parley.internal.layout.Copy;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A simulated link: a bounded byte stream each way, with delays and refusals, that is delivered in
 * any pieces. As on a socket, frames are found again only by their lengths, and a reader may take
 * one as it comes.
 */
public final class SimLink implements Link {
  /**
   * Frames and buffers double after so many writes, so that tiny frames need not carry megabytes.
   */
  private static final int WRITES_PER_SIZE = 24;

  private static final int LARGEST_PAYLOAD = 1 << 16;

  /** One direction. */
  static final class Pipe {
    private final Task task;
    private final Runnable wakeWriter;
    private final Runnable wakeReader;
    private final long latencyNs;
    private final boolean refuses;
    private int payloadBytes;
    private int capacity;
    private byte[] bytes = new byte[256];
    private int read;
    private int delivered;
    private int written;
    private long writes;
    private boolean deliveryDue;
    private boolean closed;
    private long breaksAtWrite = Long.MAX_VALUE;
    private boolean readerSeesBreak;
    private Runnable onBreak = () -> {};
    private @Nullable Remainder remainder;

    Pipe(Task task, Runnable wakeWriter, Runnable wakeReader) {
      this.task = task;
      this.wakeWriter = wakeWriter;
      this.wakeReader = wakeReader;
      this.latencyNs = task.traits.oneOf(100, 1_000, 20_000);
      this.refuses = !task.traits.oneIn(3);
      this.payloadBytes = task.traits.oneOf(13, 100, 1000, 16384);
      this.capacity = task.traits.oneOf(64, 1000, 100_000);
    }

    /**
     * Only one side sees the error, as with a reset socket; the other learns when that side closes.
     */
    void breakSometime(Runnable told) {
      onBreak = told;
      breaksAtWrite = task.traits.anyScale(7);
      readerSeesBreak = task.traits.oneIn(3);
    }

    /** It will not break, if it has not yet. */
    void spare() {
      breaksAtWrite = isBroken() ? breaksAtWrite : Long.MAX_VALUE;
    }

    private boolean isBroken() {
      return writes >= breaksAtWrite;
    }

    private boolean write(Frame frame) throws LinkException {
      if (isBroken()) {
        if (readerSeesBreak) {
          return true;
        }
        throw new LinkException("the simulation broke the link");
      }
      int length = frame.bytes();
      if (written - delivered >= capacity
          || delivered - read >= capacity + Header.MAX_BYTES + LARGEST_PAYLOAD) {
        return false;
      }
      if (refuses && task.oneIn(4)) {
        wakeWriter.run();
        return false;
      }
      makeRoom(length);
      frame.copyTo(MemorySegment.ofArray(bytes), written);
      written += length;
      if (++writes % WRITES_PER_SIZE == 0 && payloadBytes < LARGEST_PAYLOAD / 2) {
        payloadBytes *= 2;
        capacity = Math.min(2 * capacity, 1 << 20);
      }
      if (isBroken()) {
        onBreak.run();
      }
      deliverSoon();
      return true;
    }

    private int read(Reader reader) throws LinkException {
      int before = read;
      int frames = remainder == null ? readFrames(reader) : readRemainder(remainder);
      if (frames > 0 || read != before) {
        wakeWriter.run();
      } else if (delivered == written && (closed || (isBroken() && readerSeesBreak))) {
        throw new LinkException(closed ? "it closed the link" : "the simulation broke the link");
      }
      return frames;
    }

    private int readFrames(Reader reader) throws LinkException {
      int frames = 0;
      for (int limit = 1 + task.below(4); frames < limit && hasWholeFrame(); ) {
        MemorySegment frame = take(nextFrameBytes());
        reader.onFrame(frame, 0, (int) frame.byteSize());
        frames++;
        limit = reader.wantsPause() ? frames : limit;
      }
      int arrived = delivered - read;
      if (frames == 0 && arrived >= Header.MAX_BYTES) {
        MemorySegment start = MemorySegment.ofArray(bytes).asSlice(read, arrived);
        remainder = reader.onFrameStart(start, 0, arrived, nextFrameBytes());
        read += remainder == null ? 0 : arrived;
      }
      return frames;
    }

    private int readRemainder(Remainder rest) {
      MemorySegment piece = take(Math.min(delivered - read, rest.missingBytes()));
      int length = (int) piece.byteSize();
      MemorySegment place = rest.place();
      if (place != null && place.scope().isAlive()) {
        Copy.bytes(piece, 0, place, 0, length);
        rest.placed(length);
      } else {
        rest.take(piece, 0, length);
      }
      remainder = rest.missingBytes() == 0 ? null : rest;
      return remainder == null ? 1 : 0;
    }

    /** A copy, since the reader may write to this very pipe. */
    private MemorySegment take(int length) {
      read += length;
      return MemorySegment.ofArray(Arrays.copyOfRange(bytes, read - length, read));
    }

    private boolean hasWholeFrame() throws LinkException {
      if (delivered - read < Header.PREFIX_BYTES) {
        return false;
      }
      int length = nextFrameBytes();
      if (length < Header.PREFIX_BYTES || length > Header.MAX_BYTES + LARGEST_PAYLOAD) {
        throw new LinkException("the byte stream is garbled: a frame claims " + length + " bytes");
      }
      return delivered - read >= length;
    }

    private int nextFrameBytes() {
      return Header.frameBytes(MemorySegment.ofArray(bytes), read);
    }

    private void makeRoom(int length) {
      if (written + length > bytes.length) {
        bytes = Arrays.copyOfRange(bytes, read, read + 2 * (written - read + length));
        delivered -= read;
        written -= read;
        read = 0;
      }
    }

    private void deliverSoon() {
      if (deliveryDue) {
        return;
      }
      deliveryDue = true;
      task.soon(
          latencyNs,
          () -> {
            deliveryDue = false;
            delivered = task.oneIn(4) ? delivered + task.below(written - delivered + 1) : written;
            if (delivered < written) {
              deliverSoon();
            }
            wakeReader.run();
            wakeWriter.run();
          });
    }
  }

  private final Pipe out;
  private final Pipe in;
  private boolean connected;

  SimLink(Pipe out, Pipe in) {
    this.out = out;
    this.in = in;
    // Not the link's own task, whose delays would keep the first send from returning.
    out.task
        .sibling(Task.DIALLING)
        .soon(
            out.task.traits.oneOf(100, 100_000),
            () -> {
              connected = true;
              out.wakeWriter.run();
            });
  }

  @Override
  public boolean finishConnect() {
    return connected;
  }

  @Override
  public int maxPayloadBytes() {
    return out.payloadBytes;
  }

  @Override
  public boolean write(Frame frame) throws LinkException {
    if (!connected || out.closed) {
      throw new AssertionError("a frame was written to a link that is not connected");
    }
    return out.write(frame);
  }

  @Override
  public int read(Reader reader) throws LinkException {
    return in.read(reader);
  }

  @Override
  public void close() {
    out.closed = true;
    out.deliverSoon();
  }
}

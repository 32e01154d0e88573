package io.parley.testkit.internal;

import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;

/**
 * A simulated link: a bounded byte stream each way, with delays, short writes and refusals. Frames
 * are found again only by their lengths, so bytes out of order cannot go unnoticed.
 */
public final class SimLink implements Link {
  /**
   * Frames and buffers double after so many writes, so that tiny frames need not carry megabytes.
   */
  private static final int WRITES_PER_SIZE = 24;

  private static final int LARGEST_PAYLOAD = 1 << 16;

  /** One direction. */
  static final class Pipe {
    private final Timeline timeline;
    private final Runnable wakeWriter;
    private final Runnable wakeReader;
    private final long latencyNs;
    private final boolean shortWrites;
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

    Pipe(Timeline timeline, Runnable wakeWriter, Runnable wakeReader) {
      this.timeline = timeline;
      this.wakeWriter = wakeWriter;
      this.wakeReader = wakeReader;
      this.latencyNs = timeline.oneOf(100, 1_000, 20_000);
      this.shortWrites = !timeline.oneIn(3);
      this.payloadBytes = timeline.oneOf(13, 100, 1000, 16384);
      this.capacity = timeline.oneOf(64, 1000, 100_000);
    }

    /**
     * Only one side sees the error, as with a reset socket; the other learns when that side closes.
     */
    void breakSometime() {
      breaksAtWrite = timeline.anyScale(7);
      readerSeesBreak = timeline.oneIn(3);
    }

    private boolean isBroken() {
      return writes >= breaksAtWrite;
    }

    private int write(Frame frame, int skip) throws LinkException {
      if (isBroken()) {
        if (readerSeesBreak) {
          return frame.bytes() - skip;
        }
        throw new LinkException("the simulation broke the link");
      }
      int length = frame.bytes() - skip;
      if (written - delivered >= capacity
          || delivered - read >= capacity + Header.MAX_BYTES + LARGEST_PAYLOAD) {
        return 0;
      }
      if (shortWrites && timeline.oneIn(4)) {
        length = timeline.below(length);
        wakeWriter.run();
      }
      makeRoom(length);
      frame.copyPartTo(skip, length, MemorySegment.ofArray(bytes), written);
      written += length;
      if (++writes % WRITES_PER_SIZE == 0 && payloadBytes < LARGEST_PAYLOAD / 2) {
        payloadBytes *= 2;
        capacity = Math.min(2 * capacity, 1 << 20);
      }
      deliverSoon();
      return length;
    }

    private int read(Reader reader) throws LinkException {
      int frames = 0;
      for (int limit = 1 + timeline.below(4); frames < limit && hasWholeFrame(); frames++) {
        // A copy, since the reader may write to this very pipe.
        byte[] frame = Arrays.copyOfRange(bytes, read, read + nextFrameBytes());
        read += frame.length;
        reader.onFrame(MemorySegment.ofArray(frame), 0, frame.length);
      }
      if (frames > 0) {
        wakeWriter.run();
      } else if (delivered == written && (closed || (isBroken() && readerSeesBreak))) {
        throw new LinkException(closed ? "it closed the link" : "the simulation broke the link");
      }
      return frames;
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
      timeline.soon(
          latencyNs,
          () -> {
            deliveryDue = false;
            delivered =
                timeline.oneIn(4) ? delivered + timeline.below(written - delivered + 1) : written;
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
    out.timeline.soon(
        out.timeline.oneOf(100, 100_000),
        () -> {
          connected = true;
          out.wakeWriter.run();
        });
  }

  /** Two ends that nothing wakes, for those who step the timeline themselves. */
  public static List<Link> pair(Timeline timeline) {
    var there = new Pipe(timeline, () -> {}, () -> {});
    var back = new Pipe(timeline, () -> {}, () -> {});
    return List.of(new SimLink(there, back), new SimLink(back, there));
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
  public int write(Frame frame, int skip) throws LinkException {
    if (!connected || out.closed) {
      throw new AssertionError("a frame was written to a link that is not connected");
    }
    return out.write(frame, skip);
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

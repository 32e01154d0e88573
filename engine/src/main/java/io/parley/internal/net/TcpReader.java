package io.parley.internal.net;

import static io.parley.internal.net.TcpLink.FIRST_BUFFER_BYTES;
import static io.parley.internal.net.TcpLink.MAX_FRAME_BYTES;
import static io.parley.internal.net.TcpLink.memoryOf;

import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Header;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The reading side of a {@link TcpLink}. Small frames are cut from a buffer. A large one is passed
 * on as it comes if the reader agrees, and read straight into the memory that the reader names.
 */
final class TcpReader {
  private static final int FRAMES_PER_READ = 64;

  /**
   * If fewer bytes of a frame are missing, the reader waits for them instead of passing it on in
   * parts.
   */
  private static final int REMAINDER_BYTES = 16 * 1024;

  /**
   * A frame that was read in place is mostly followed by another, so the next read is kept short,
   * to leave that one's payload out of the buffer.
   */
  private static final int PEEK_BYTES = 4 * 1024;

  private final Pipe pipe;

  /** Holds unread bytes from {@link #readAt} to its position. */
  private ByteBuffer in = ByteBuffer.allocateDirect(FIRST_BUFFER_BYTES);

  private MemorySegment inMemory = memoryOf(in);
  private int readAt;
  private Link.@Nullable Remainder remainder;
  private boolean peeks;
  private @Nullable LinkException failure;

  TcpReader(Pipe pipe) {
    this.pipe = pipe;
  }

  int read(Link.Reader frames) throws LinkException {
    if (failure != null) {
      throw failure;
    }
    int count = deliver(frames);
    if (count == 0 && remainder == null && fillBuffer()) {
      count = deliver(frames);
    }
    return count == 0 && remainder != null ? readRemainder(remainder) : count;
  }

  private int deliver(Link.Reader frames) throws LinkException {
    int count = 0;
    for (; count < FRAMES_PER_READ && in.position() - readAt >= Header.PREFIX_BYTES; count++) {
      int bytes = Header.frameBytes(inMemory, readAt);
      if (bytes < Header.PREFIX_BYTES || bytes > MAX_FRAME_BYTES) {
        throw ended(new LinkException("it sent a frame of " + bytes + " bytes"));
      } else if (bytes > in.position() - readAt) {
        beginFrame(frames, bytes);
        break;
      }
      readAt += bytes;
      frames.onFrame(inMemory, readAt - bytes, bytes);
      if (frames.wantsPause()) {
        return count + 1;
      }
    }
    return count;
  }

  private void beginFrame(Link.Reader frames, int bytes) {
    int arrived = in.position() - readAt;
    if (arrived < Header.MAX_BYTES) {
      return;
    }
    if (bytes - arrived >= REMAINDER_BYTES || bytes > in.capacity() / 2) {
      remainder = frames.onFrameStart(inMemory, readAt, arrived, bytes);
    }
    if (remainder != null) {
      readAt = in.position();
    } else if (bytes > in.capacity() / 2) {
      in = ByteBuffer.allocateDirect(2 * MAX_FRAME_BYTES).put(in.flip().position(readAt));
      inMemory = memoryOf(in);
      readAt = 0;
    }
  }

  /** Goes on until the frame has ended, which returns 1, or the pipe is empty. */
  private int readRemainder(Link.Remainder rest) throws LinkException {
    while (rest.missingBytes() > 0) {
      MemorySegment place = rest.place();
      if (!(place == null ? copy(rest) : readInPlace(rest, place))) {
        return 0;
      }
    }
    remainder = null;
    return 1;
  }

  private boolean readInPlace(Link.Remainder rest, MemorySegment place) throws LinkException {
    ByteBuffer target = place.asByteBuffer();
    try {
      receive(target);
    } catch (IllegalStateException _) {
      // The arena is closed, which a copy tells the reader.
      rest.placed(target.position());
      return copy(rest);
    }
    peeks = true;
    rest.placed(target.position());
    return target.position() > 0;
  }

  private boolean copy(Link.Remainder rest) throws LinkException {
    peeks = false;
    if (!fillBuffer()) {
      return false;
    }
    readAt = Math.min(in.position(), rest.missingBytes());
    rest.take(inMemory, 0, readAt);
    return true;
  }

  /** Returns whether anything came. */
  private boolean fillBuffer() throws LinkException {
    if (readAt == in.position()) {
      in.clear();
      readAt = 0;
    } else if (readAt >= in.capacity() / 2) {
      in.flip().position(readAt).compact();
      readAt = 0;
    }
    int limit = peeks ? Math.min(in.capacity(), in.position() + PEEK_BYTES) : in.capacity();
    int bytes = receive(in.limit(limit));
    peeks &= in.hasRemaining();
    return bytes > 0;
  }

  private int receive(ByteBuffer into) throws LinkException {
    try {
      int bytes = pipe.read(into);
      if (bytes < 0) {
        throw ended(new LinkException("it closed the link"));
      }
      return bytes;
    } catch (IOException broken) {
      throw ended(new LinkException("its connection broke", broken));
    }
  }

  private LinkException ended(LinkException why) {
    failure = why;
    return why;
  }
}

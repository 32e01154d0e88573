package io.parley.internal.aeron;

import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.ControlledFragmentHandler;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import org.agrona.DirectBuffer;

/** What links over Aeron share: a frame is one fragment, written and read in place in the log. */
abstract sealed class AeronLink implements Link, ControlledFragmentHandler
    permits IpcLink, UdpLink {
  private static final int FRAMES_PER_READ = 16;

  final BufferClaim claim = new BufferClaim();
  private final LogView outbound = new LogView();
  private final LogView inbound = new LogView();
  private Reader reader = (_, _, _) -> {};

  /** Writes the frame at the start of a fragment of this length. False under back-pressure. */
  final boolean publish(ExclusivePublication out, Frame frame, int length) throws LinkException {
    if (!claim(out, length)) {
      return false;
    }
    try {
      DirectBuffer claimed = claim.buffer();
      frame.copyTo(outbound.logOf(claimed), outbound.startOf(claimed) + claim.offset());
    } catch (RuntimeException | Error failure) {
      claim.abort();
      throw failure;
    }
    claim.commit();
    return true;
  }

  /** Reserves a fragment, which {@link #claim} then stands for. False under back-pressure. */
  final boolean claim(ExclusivePublication out, int length) throws LinkException {
    long result = out.tryClaim(length, claim);
    if (result == Publication.ADMIN_ACTION) {
      result = out.tryClaim(length, claim);
    }
    if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
      throw new LinkException("its Aeron publication ended: " + Publication.errorString(result));
    }
    return result >= 0;
  }

  final int poll(Image image, Reader frames) {
    if (reader != frames) {
      reader = frames;
    }
    return image.controlledPoll(this, FRAMES_PER_READ);
  }

  @Override
  public final Action onFragment(
      DirectBuffer buffer, int offset, int length, io.aeron.logbuffer.Header header) {
    deliver(
        inbound.logOf(buffer),
        inbound.startOf(buffer) + offset,
        length,
        header.reservedValue(),
        reader);
    return reader.wantsPause() ? Action.BREAK : Action.CONTINUE;
  }

  /** Passes on a fragment's frame, which padding may follow. {@code mark} is its reserved value. */
  void deliver(MemorySegment log, long start, int length, long mark, Reader frames) {
    frames.onFrame(
        log,
        start,
        length < Header.PREFIX_BYTES ? length : Math.min(length, Header.frameBytes(log, start)));
  }
}

package io.parley.internal.aeron;

import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.FragmentHandler;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.lang.foreign.MemorySegment;
import org.agrona.DirectBuffer;

/** What links over Aeron share: a frame is one fragment, written and read in place in the log. */
abstract sealed class AeronLink implements Link, FragmentHandler permits IpcLink, UdpLink {
  private static final int FRAMES_PER_READ = 16;

  /** What has been read, counting headers. */
  long readBytes;

  private final BufferClaim claim = new BufferClaim();
  private final LogView outbound = new LogView();
  private final LogView inbound = new LogView();
  private Reader reader = (_, _, _) -> {};

  /**
   * Writes the frame after so many bytes of a fragment of this length. False under back-pressure.
   */
  final boolean publish(ExclusivePublication out, Frame frame, int indent, int length)
      throws LinkException {
    long result = out.tryClaim(length, claim);
    if (result == Publication.ADMIN_ACTION) {
      result = out.tryClaim(length, claim);
    }
    if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
      throw new LinkException("its Aeron publication ended: " + Publication.errorString(result));
    } else if (result < 0) {
      return false;
    }
    try {
      DirectBuffer claimed = claim.buffer();
      frame.copyTo(outbound.logOf(claimed), outbound.startOf(claimed) + claim.offset() + indent);
      claim.reservedValue(indent);
    } catch (RuntimeException | Error failure) {
      claim.abort();
      throw failure;
    }
    claim.commit();
    return true;
  }

  final int poll(Image image, Reader frames) {
    if (reader != frames) {
      reader = frames;
    }
    return image.poll(this, FRAMES_PER_READ);
  }

  @Override
  public final void onFragment(
      DirectBuffer buffer, int offset, int length, io.aeron.logbuffer.Header header) {
    readBytes += length + Header.MAX_BYTES;
    MemorySegment log = inbound.logOf(buffer);
    int indent = Math.clamp(header.reservedValue(), 0, length);
    long start = inbound.startOf(buffer) + offset + indent;
    int room = length - indent;
    reader.onFrame(
        log,
        start,
        room < Header.PREFIX_BYTES ? room : Math.min(room, Header.frameBytes(log, start)));
  }
}

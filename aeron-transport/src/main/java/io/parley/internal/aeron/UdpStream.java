package io.parley.internal.aeron;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.aeron.ExclusivePublication;
import io.aeron.Subscription;
import io.parley.internal.link.LinkException;
import java.io.Reader;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;

/** A UDP link that carries bytes in order, in place of frames, so that TLS can run over it. */
public final class UdpStream extends UdpLink {
  /** The most that one fragment holds, and so the least room that a read needs. */
  public static final int PIECE_BYTES = 36 * 1024;

  private static final ByteBuffer NOWHERE = ByteBuffer.allocate(0);

  private ByteBuffer into = NOWHERE;

  private final Reader filler =
      new Reader() {
        @Override
        public void onFrame(MemorySegment memory, long offset, int bytes) {
          MemorySegment.copy(
              memory, JAVA_BYTE, offset, into.array(), into.arrayOffset() + into.position(), bytes);
          into.position(into.position() + bytes);
        }

        @Override
        public boolean wantsPause() {
          return into.remaining() < PIECE_BYTES;
        }
      };

  UdpStream(
      UdpNode node,
      UdpNode.Route route,
      Subscription subscription,
      ExclusivePublication publication) {
    super(node, route, subscription, publication);
  }

  /** Takes as many of the bytes as the window allows. */
  public void write(ByteBuffer bytes) throws LinkException {
    for (boolean taken = true; taken && bytes.hasRemaining(); taken = sendOn(taken)) {
      int length =
          Math.min(bytes.remaining(), Math.min(PIECE_BYTES, publication.maxPayloadLength()));
      taken = claim(publication, length);
      if (taken) {
        claim.buffer().putBytes(claim.offset(), bytes, length);
        claim.commit();
      }
    }
  }

  /** Fills a buffer that has an array of its own, and returns how many bytes came. */
  public int read(ByteBuffer target) throws LinkException {
    int start = target.position();
    into = target;
    if (!filler.wantsPause()) {
      read(filler);
    }
    return target.position() - start;
  }

  @Override
  void deliver(MemorySegment log, long start, int length, long mark, Reader frames) {
    frames.onFrame(log, start, length);
  }
}

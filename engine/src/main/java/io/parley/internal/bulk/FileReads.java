package io.parley.internal.bulk;

import io.parley.internal.cluster.Refusal;
import java.lang.ref.SoftReference;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Semaphore;

/** Reads pieces of offered files into a few reused arrays, however many fetches there are. */
final class FileReads {
  private static final int PIECES = 16;

  private final Semaphore turns = new Semaphore(PIECES, true);
  private final Deque<SoftReference<byte[]>> spare = new ConcurrentLinkedDeque<>();

  /** Blocks. The piece is at the start of the array, which must be {@link #release}d. */
  byte[] read(OfferedFile file, Claim claim) {
    if (claim.bytes() > Claim.FILE_PIECE_BYTES) {
      throw new Refusal("the reference is not one that its owner made");
    }
    turns.acquireUninterruptibly();
    try {
      SoftReference<byte[]> used = spare.poll();
      byte[] piece = used == null ? null : used.get();
      if (piece == null || piece.length < claim.bytes()) {
        piece = Parcels.allocate(claim.bytes());
      }
      file.read(ByteBuffer.wrap(piece, 0, (int) claim.bytes()), claim.position());
      return piece;
    } catch (Refusal failure) {
      turns.release();
      throw failure;
    }
  }

  void release(byte[] piece) {
    spare.push(new SoftReference<>(piece));
    turns.release();
  }
}

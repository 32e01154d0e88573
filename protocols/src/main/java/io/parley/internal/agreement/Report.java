package io.parley.internal.agreement;

import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * What a rank says about one agreement: its own flags, or the decision that it has taken.
 *
 * @param epoch the rank whose decision it took, or {@link #UNDECIDED}
 * @param gone the ranks that a decision leaves out
 */
record Report(int epoch, int flags, BitSet gone) {
  static final int UNDECIDED = -1;

  static Report decode(ByteBuffer notice) {
    return new Report(notice.getInt(), notice.getInt(), BitSet.valueOf(notice));
  }

  boolean isDecision() {
    return epoch >= 0;
  }

  Report takenFrom(int coordinator) {
    return new Report(coordinator, flags, gone);
  }

  ByteBuffer encode(int number) {
    byte[] bits = gone.toByteArray();
    return ByteBuffer.allocate(3 * Integer.BYTES + bits.length)
        .putInt(number)
        .putInt(epoch)
        .putInt(flags)
        .put(bits);
  }
}

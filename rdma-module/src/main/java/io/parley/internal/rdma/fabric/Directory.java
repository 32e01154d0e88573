package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.rdma.KeyCheck;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The layout of what an end shows its peers: for each slot a record, which they read, and a gate,
 * which they write. A key is its slot under random bits. All fields are native longs.
 */
final class Directory {
  static final int SLOTS = 1 << 12;

  /** Its slot is never given out, so a batch with this key only proves the way to a peer. */
  static final long PROOF_KEY = 0;

  static final long RECORD_BYTES = 64;
  static final long KEY = 0;
  static final long LENGTH = 8;
  static final long WRITABLE = 16;
  static final long PROVIDER_KEY = 24;
  static final long PROVIDER_BASE = 32;

  /** All zero until a peer has begun a batch. */
  static final long GATE_BYTES = 24;

  /**
   * Not zero if an initiator lost track of an operation, which may yet take effect. Other batches
   * write only the fields after it, so it stays.
   */
  static final long DOUBTFUL = 0;

  /** The key that the latest initiator came with. */
  static final long LATEST_KEY = 8;

  /** Not zero until that initiator has left. */
  static final long OCCUPIED = 16;

  private Directory() {}

  static int slotOf(long key) {
    return (int) (key & (SLOTS - 1));
  }

  static long recordOf(long key) {
    return slotOf(key) * RECORD_BYTES;
  }

  static long gateOf(long key) {
    return slotOf(key) * GATE_BYTES;
  }

  /** Why this record forbids the transfer, or null. */
  static @Nullable String check(MemorySegment record, Transfer transfer, boolean put) {
    String refusal =
        KeyCheck.refusal(transfer, record.get(JAVA_LONG, KEY), 0, record.get(JAVA_LONG, LENGTH));
    return refusal == null && put && record.get(JAVA_LONG, WRITABLE) == 0
        ? KeyCheck.NOT_WRITABLE
        : refusal;
  }
}

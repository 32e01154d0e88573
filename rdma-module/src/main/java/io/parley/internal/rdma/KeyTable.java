package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/**
 * An owner's registrations, in memory that its peers can read, so that they can check a key's
 * bounds and lifetime. A key is its record's slot under random bits. A record is native longs: key,
 * address, length, and five that the back end may use.
 */
final class KeyTable {
  static final long RECORD_BYTES = 64;
  static final int SLOTS = 1 << 13;
  static final long BYTES = SLOTS * RECORD_BYTES;

  static final long EXTRA_AT = 24;

  private static final long ADDRESS_AT = 8;
  private static final long LENGTH_AT = 16;
  private static final VarHandle WORD = JAVA_LONG.varHandle();

  private final MemorySegment records;

  /** Keys need only differ from stale ones: whoever can use a key can read this table. */
  private final SplittableRandom keyBits = new SplittableRandom(Secrets.one());

  private final int[] free = new int[SLOTS];
  private int freeCount;
  private int everUsed;

  KeyTable(MemorySegment records) {
    this.records = records;
  }

  static long recordOf(long key) {
    return (key & (SLOTS - 1)) * RECORD_BYTES;
  }

  /** Why the record at this offset forbids the transfer, or null. */
  static @Nullable String check(MemorySegment memory, long record, Transfer transfer) {
    // The key is read first, since the owner writes it last.
    return KeyCheck.refusal(
        transfer,
        (long) WORD.getVolatile(memory, record),
        memory.get(JAVA_LONG, record + ADDRESS_AT),
        memory.get(JAVA_LONG, record + LENGTH_AT));
  }

  long add(long address, long length) throws RemoteMemoryException {
    if (freeCount == 0 && everUsed == SLOTS) {
      throw new RemoteMemoryException(SLOTS + " segments are registered already");
    }
    int slot = freeCount > 0 ? free[--freeCount] : everUsed++;
    long key = ((keyBits.nextLong() | SLOTS) & -SLOTS) | slot;
    long record = recordOf(key);
    records.set(JAVA_LONG, record + ADDRESS_AT, address);
    records.set(JAVA_LONG, record + LENGTH_AT, length);
    WORD.setRelease(records, record, key);
    return key;
  }

  /** Makes the key fail its checks, but keeps its slot. */
  void strikeOut(long key) {
    WORD.setVolatile(records, recordOf(key), 0L);
  }

  void remove(long key) {
    strikeOut(key);
    free[freeCount++] = (int) (key & (SLOTS - 1));
  }
}

package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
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
  static final String WRONG_KEY = "the key is wrong, or its registration has ended";
  static final String OUT_OF_BOUNDS = "the range lies outside the registered memory";
  static final String NOT_WRITABLE = "the memory is not registered for writing, or no longer";

  private static final long ADDRESS_AT = 8;
  private static final long LENGTH_AT = 16;
  private static final VarHandle WORD = JAVA_LONG.varHandle();

  private final MemorySegment records;
  private final Secrets secrets = new Secrets();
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
    if (transfer.key == 0 || (long) WORD.getVolatile(memory, record) != transfer.key) {
      return WRONG_KEY;
    }
    long offset = transfer.address - memory.get(JAVA_LONG, record + ADDRESS_AT);
    long length = memory.get(JAVA_LONG, record + LENGTH_AT);
    return offset < 0 || offset > length - transfer.local.byteSize() ? OUT_OF_BOUNDS : null;
  }

  long add(long address, long length) throws RemoteMemoryException {
    if (freeCount == 0 && everUsed == SLOTS) {
      throw new RemoteMemoryException(SLOTS + " segments are registered already");
    }
    int slot = freeCount > 0 ? free[--freeCount] : everUsed++;
    long key = ((secrets.next() | SLOTS) & -SLOTS) | slot;
    long record = recordOf(key);
    records.set(JAVA_LONG, record + ADDRESS_AT, address);
    records.set(JAVA_LONG, record + LENGTH_AT, length);
    WORD.setRelease(records, record, key);
    return key;
  }

  void remove(long key) {
    WORD.setVolatile(records, recordOf(key), 0L);
    free[freeCount++] = (int) (key & (SLOTS - 1));
  }
}

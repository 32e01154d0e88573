package io.parley.internal.rdma;

import java.nio.ByteBuffer;
import java.security.SecureRandom;

/** Unguessable numbers, drawn in batches since each draw is a system call. One thread at a time. */
public final class Secrets {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final ByteBuffer batch = ByteBuffer.allocate(1024).limit(0);

  /** Never 0. */
  public static long one() {
    return RANDOM.nextLong() | 1;
  }

  long next() {
    if (!batch.hasRemaining()) {
      RANDOM.nextBytes(batch.clear().array());
    }
    return batch.getLong();
  }
}

package io.parley.internal.rdma;

import io.parley.internal.remote.Transfer;
import org.jspecify.annotations.Nullable;

/** Whether a registration allows a transfer, in the same words for every back end. */
public final class KeyCheck {
  public static final String WRONG_KEY = "the key is wrong, or its registration has ended";
  public static final String NOT_WRITABLE =
      "the memory is not registered for writing, or no longer";
  static final String OUT_OF_BOUNDS = "the range lies outside the registered memory";

  private KeyCheck() {}

  /** Why the registration with this key, address and length forbids the transfer, or null. */
  public static @Nullable String refusal(Transfer transfer, long key, long address, long bytes) {
    if (transfer.key == 0 || transfer.key != key) {
      return WRONG_KEY;
    }
    long offset = transfer.address - address;
    return offset < 0 || offset > bytes - transfer.local.byteSize() ? OUT_OF_BOUNDS : null;
  }
}

package io.parley.internal.remote;

/** One registered segment. */
public interface Registration {
  /** What a peer must present. It ends with this registration. */
  long key();

  /** What a peer calls the first byte. */
  long address();

  /**
   * Stops peers from writing.
   *
   * @return false while a write is under way; ask again later, and release only after true
   */
  default boolean revoke() {
    return true;
  }

  /** Called exactly once. */
  void release() throws RemoteMemoryException;
}

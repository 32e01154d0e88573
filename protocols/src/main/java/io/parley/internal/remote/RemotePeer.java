package io.parley.internal.remote;

/**
 * A peer's registered memory. An accepted transfer is completed exactly once, during a later {@link
 * RemoteMemory#poll} or {@link #close}, and its local memory is not touched after that.
 */
public interface RemotePeer extends AutoCloseable {
  /**
   * Whether the way is known to work. The first call sets about finding out, which may take it a
   * moment.
   */
  default boolean isProven() {
    return true;
  }

  /** The most that one transfer should move. */
  long maxTransferBytes();

  /**
   * Starts to copy from the peer.
   *
   * @throws RemoteMemoryException if it could not be started; it is then never completed
   */
  void get(Transfer transfer) throws RemoteMemoryException;

  /** Starts to copy to the peer. Success means that the bytes are there. Throws as {@link #get}. */
  void put(Transfer transfer) throws RemoteMemoryException;

  /** Fails the transfers in flight. */
  @Override
  void close();
}

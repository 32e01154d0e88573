package io.parley.internal.remote;

import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;

/** One endpoint's end of a one-sided back end. No method blocks; one thread at a time calls. */
public interface RemoteMemory extends AutoCloseable {
  Backend backend();

  /** What a peer passes to {@link #attach} to reach this end. At most 255 bytes. */
  byte[] address();

  /**
   * Opens the way to a peer's end.
   *
   * @throws RemoteMemoryException if it cannot be reached, saying why
   */
  RemotePeer attach(byte[] address) throws RemoteMemoryException;

  /** Whether this kind of memory can be registered for this access at all. */
  boolean accepts(MemorySegment memory, Access access);

  /**
   * Registers memory that this back end {@link #accepts}, and that is not empty. Neither method
   * throws an unchecked exception for a closed arena.
   */
  Registration register(MemorySegment memory, Access access) throws RemoteMemoryException;

  /** Memory that can be registered for {@link Access#LOCAL}. It lives until {@link #close}. */
  MemorySegment allocateStaging(long bytes) throws RemoteMemoryException;

  /**
   * Advances transfers, ours and peers', and completes ours. Called while this end has a transfer
   * or a registration open.
   */
  void poll();

  /** Called about ten times a second, busy or not: for letting go of what peers have closed. */
  default void tidy() {}

  @Override
  void close();
}

package io.parley.contract;

import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import java.lang.foreign.Arena;

/** Opens ends of one back end. A {@link ChildOwner} needs a constructor without arguments. */
interface MemoryProvider {
  RemoteMemory open() throws RemoteMemoryException;

  /** A new arena whose memory this end can register, and that any thread may use and close. */
  default Arena newArena(RemoteMemory end) throws RemoteMemoryException {
    return Arena.ofShared();
  }
}

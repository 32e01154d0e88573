package io.parley.contract;

import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemoteMemoryException;
import java.io.IOException;

/** The passive side of one-sided transfers: an end of a back end, and the memory it registers. */
interface Owner extends AutoCloseable {
  /** Registered memory, in an arena of its own. */
  record Region(int id, long key, long address) {}

  byte[] address() throws IOException;

  /** Allocates memory, fills it with {@link Noise} of this seed, and registers it. */
  Region expose(int bytes, long seed, Access access) throws IOException, RemoteMemoryException;

  byte[] read(int region) throws IOException;

  boolean revoke(int region) throws IOException;

  void release(int region) throws IOException, RemoteMemoryException;

  /** Frees the memory and leaves its registration open. */
  void closeArena(int region) throws IOException;

  /** Lets the owner's end advance, unless it does so by itself. */
  void poll();

  @Override
  void close() throws IOException, RemoteMemoryException;
}

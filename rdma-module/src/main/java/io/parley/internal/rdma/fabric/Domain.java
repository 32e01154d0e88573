package io.parley.internal.rdma.fabric;

/** An open provider: libfabric's calls, one for one and with no policy. One thread at a time. */
interface Domain extends AutoCloseable {
  long FI_READ = 1 << 8;
  long FI_WRITE = 1 << 9;
  long FI_REMOTE_READ = 1 << 12;
  long FI_REMOTE_WRITE = 1 << 13;

  /** A {@code fid_mr}. */
  interface Region {
    long key();

    long descriptor();

    void bindAndEnable(FabricEndpoint endpoint) throws FabricException;

    void close();
  }

  Traits traits();

  /** An enabled endpoint that only serves peers. */
  FabricEndpoint openTarget() throws FabricException;

  /** An enabled endpoint for posting, with an address vector and a completion queue of its own. */
  FabricEndpoint openInitiator(int completionQueueSize) throws FabricException;

  Region register(long address, long bytes, long access, long requestedKey) throws FabricException;

  /** Everything opened from it must have been closed. */
  @Override
  void close();
}

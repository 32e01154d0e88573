package io.parley.internal.rdma.fabric;

/** A reliable, unconnected libfabric endpoint. */
interface FabricEndpoint {
  /** The size of {@code fi_context2}, which the provider owns while an operation is posted. */
  long CONTEXT_BYTES = 64;

  /** One read or write, in the provider's terms. */
  record Rma(boolean write, long local, long bytes, long remote, long key) {}

  /** Is told of each completion. {@code error} is 0, or a positive error number. */
  interface Completions {
    void completed(long context, int error);
  }

  byte[] name();

  /** Returns what {@link #post} calls the endpoint of this name. */
  long insert(byte[] name) throws FabricException;

  /** Returns false for "try again". A write completes only once its bytes are at the peer. */
  boolean post(Rma rma, long descriptor, long peer, long context) throws FabricException;

  /** Reads the completion queue, which is also what makes most providers serve their peers. */
  void poll(Completions completions) throws FabricException;

  /** Discards what is posted, which is the only way to take a read or write back. */
  void close();
}

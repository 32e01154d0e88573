package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A real endpoint, with its address vector and completion queue. */
final class NativeEndpoint implements FabricEndpoint {
  private static final long FI_RECV = 1 << 10;
  private static final long FI_TRANSMIT = 1 << 11;
  private static final long FI_COMPLETION = 1 << 24;
  private static final int FI_CQ_FORMAT_CONTEXT = 1;
  private static final int EIO = 5;
  private static final int EINVAL = 22;

  // Where objects keep their tables of functions, and the functions' places in those.
  private static final long OPS = 24;
  private static final long CM_OPS = 32;
  private static final long RMA_OPS = 48;
  private static final long DOMAIN_AV_OPEN = 8;
  private static final long DOMAIN_CQ_OPEN = 16;
  private static final long DOMAIN_ENDPOINT = 24;
  private static final long CM_GETNAME = 16;
  private static final long AV_INSERT = 8;
  private static final long RMA_READ = 8;
  private static final long RMA_WRITEMSG = 48;
  private static final long CQ_READ = 8;
  private static final long CQ_READERR = 24;

  private static final long CQ_ATTR_FORMAT = 16;
  private static final long ERROR_ENTRY_ERR = 56;
  private static final long BATCH = Native.STRUCT_BYTES / Long.BYTES;

  private final Arena arena = Arena.ofAuto();
  private final MemorySegment arguments = arena.allocate(Native.STRUCT_BYTES, Long.BYTES);
  private final MemorySegment results = arena.allocate(Native.STRUCT_BYTES, Long.BYTES);
  private final byte[] name;
  private long addresses;
  private long queue;
  private long endpoint;

  NativeEndpoint(long domain, long info, int completionQueueSize) throws FabricException {
    try {
      arguments.set(JAVA_INT, 0, Info.FI_AV_TABLE);
      addresses = open("fi_av_open", domain, DOMAIN_AV_OPEN, arguments.address());
      arguments.set(JAVA_LONG, 0, completionQueueSize);
      arguments.set(JAVA_INT, CQ_ATTR_FORMAT, FI_CQ_FORMAT_CONTEXT);
      queue = open("fi_cq_open", domain, DOMAIN_CQ_OPEN, arguments.address());
      endpoint = open("fi_endpoint", domain, DOMAIN_ENDPOINT, info);
      Native.bind(endpoint, addresses, 0);
      Native.bind(endpoint, queue, FI_TRANSMIT | FI_RECV);
      Native.enable(endpoint);
      name = readName();
    } catch (FabricException failure) {
      close();
      throw failure;
    }
  }

  long fid() {
    return endpoint;
  }

  @Override
  public byte[] name() {
    return name.clone();
  }

  @Override
  public long insert(byte[] peerName) throws FabricException {
    arguments.fill((byte) 0);
    MemorySegment.copy(peerName, 0, arguments, JAVA_BYTE, 0, peerName.length);
    long insert = Native.function(addresses, OPS, AV_INSERT);
    long inserted = Native.call(insert, addresses, arguments.address(), 1, results.address(), 0, 0);
    if (FabricException.check("fi_av_insert", inserted) != 1) {
      throw new FabricException("fi_av_insert", EINVAL);
    }
    return results.get(JAVA_LONG, 0);
  }

  @Override
  public boolean post(Rma rma, long descriptor, long peer, long context) throws FabricException {
    long status =
        rma.write() ? write(rma, descriptor, peer, context) : read(rma, descriptor, peer, context);
    if ((int) status == -FabricException.EAGAIN) {
      return false;
    }
    FabricException.check(rma.write() ? "fi_writemsg" : "fi_read", status);
    return true;
  }

  @Override
  public void poll(Completions completions) throws FabricException {
    int count =
        (int) Native.call(Native.function(queue, OPS, CQ_READ), queue, results.address(), BATCH);
    if (count == -FabricException.FI_EAVAIL) {
      readError(completions);
    } else if (count != -FabricException.EAGAIN) {
      FabricException.check("fi_cq_read", count);
      for (int i = 0; i < count; i++) {
        completions.completed(results.getAtIndex(JAVA_LONG, i), 0);
      }
    }
  }

  @Override
  public void close() {
    Native.close(endpoint, queue, addresses);
  }

  private static long open(String call, long domain, long entry, long attributes)
      throws FabricException {
    return Native.open(call, Native.function(domain, OPS, entry), domain, attributes);
  }

  private byte[] readName() throws FabricException {
    arguments.set(JAVA_LONG, 0, FabricAddress.MAX_NAME_BYTES);
    long getname = Native.function(endpoint, CM_OPS, CM_GETNAME);
    FabricException.check(
        "fi_getname", Native.call(getname, endpoint, results.address(), arguments.address()));
    return results.asSlice(0, arguments.get(JAVA_LONG, 0)).toArray(JAVA_BYTE);
  }

  private long read(Rma rma, long descriptor, long peer, long context) {
    long read = Native.function(endpoint, RMA_OPS, RMA_READ);
    return Native.call(
        read,
        endpoint,
        rma.local(),
        rma.bytes(),
        descriptor,
        peer,
        rma.remote(),
        rma.key(),
        context);
  }

  /** A plain {@code fi_write} may report success for bytes that the peer then refuses. */
  private long write(Rma rma, long descriptor, long peer, long context) {
    long message = arguments.address();
    long localVector = message + 64;
    long descriptors = localVector + 16;
    long remoteVector = descriptors + 8;
    long[] words = {
      localVector,
      descriptors,
      1,
      peer,
      remoteVector,
      1,
      context,
      0, // fi_msg_rma
      rma.local(),
      rma.bytes(), // iovec
      descriptor, // void *[1]
      rma.remote(),
      rma.bytes(),
      rma.key() // fi_rma_iov
    };
    MemorySegment.copy(words, 0, arguments, JAVA_LONG, 0, words.length);
    long writemsg = Native.function(endpoint, RMA_OPS, RMA_WRITEMSG);
    return Native.call(writemsg, endpoint, message, FI_COMPLETION | Info.FI_DELIVERY_COMPLETE);
  }

  private void readError(Completions completions) throws FabricException {
    results.fill((byte) 0);
    int count =
        (int) Native.call(Native.function(queue, OPS, CQ_READERR), queue, results.address(), 0);
    if (count != -FabricException.EAGAIN && FabricException.check("fi_cq_readerr", count) > 0) {
      int error = Math.abs(results.get(JAVA_INT, ERROR_ENTRY_ERR));
      completions.completed(results.get(JAVA_LONG, 0), error == 0 ? EIO : error);
    }
  }
}

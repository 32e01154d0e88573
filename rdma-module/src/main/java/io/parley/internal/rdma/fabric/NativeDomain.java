package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A real fabric and its domain. */
final class NativeDomain implements Domain {
  private static final long FABRIC_OPS = 24;
  private static final long OPS_DOMAIN = 8;
  private static final long DOMAIN_MR_OPS = 32;
  private static final long OPS_REG = 8;
  private static final long MR_DESCRIPTOR = 24;
  private static final long MR_KEY = 32;

  private final Info info;
  private final Traits traits;
  private long fabric;
  private long domain;

  private record NativeRegion(long fid) implements Region {
    @Override
    public long key() {
      return Native.word(fid + MR_KEY);
    }

    @Override
    public long descriptor() {
      return Native.word(fid + MR_DESCRIPTOR);
    }

    @Override
    public void bindAndEnable(FabricEndpoint endpoint) throws FabricException {
      Native.bind(fid, ((NativeEndpoint) endpoint).fid(), 0);
      Native.enable(fid);
    }

    @Override
    public void close() {
      Native.close(fid);
    }
  }

  /** Takes over the info, even if it fails. */
  NativeDomain(Info info) throws FabricException {
    this.info = info;
    this.traits = info.traits();
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment opened = arena.allocate(JAVA_LONG);
      FabricException.check(
          "fi_fabric",
          Native.call(info.library().fabric(), info.fabricAttributes(), opened.address(), 0));
      fabric = opened.get(JAVA_LONG, 0);
      long open = Native.function(fabric, FABRIC_OPS, OPS_DOMAIN);
      domain = Native.open("fi_domain", open, fabric, info.address());
    } catch (FabricException failure) {
      close();
      throw failure;
    }
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public FabricEndpoint openTarget() throws FabricException {
    // Nothing is posted there, so the provider may choose the queue's size.
    return new NativeEndpoint(domain, info.address(), 0);
  }

  @Override
  public FabricEndpoint openInitiator(int completionQueueSize) throws FabricException {
    // A descriptor is good only in the domain that gave it.
    if (!traits.loopback() || traits.demands(Traits.FI_MR_LOCAL)) {
      return new NativeEndpoint(domain, info.address(), completionQueueSize);
    }
    var own = new NativeDomain(info.copy());
    try {
      return new IsolatedEndpoint(
          own, new NativeEndpoint(own.domain, own.info.address(), completionQueueSize));
    } catch (FabricException failure) {
      own.close();
      throw failure;
    }
  }

  @Override
  public Region register(long address, long bytes, long access, long requestedKey)
      throws FabricException {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment opened = arena.allocate(JAVA_LONG);
      long register = Native.function(domain, DOMAIN_MR_OPS, OPS_REG);
      FabricException.check(
          "fi_mr_reg",
          Native.call(
              register, domain, address, bytes, access, 0, requestedKey, 0, opened.address(), 0));
      return new NativeRegion(opened.get(JAVA_LONG, 0));
    }
  }

  @Override
  public void close() {
    Native.close(domain, fabric);
    info.free();
  }
}

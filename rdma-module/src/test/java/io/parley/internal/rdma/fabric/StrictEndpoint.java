package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** An endpoint of a {@link StrictDomain}. Each poll makes one operation, the newest first. */
final class StrictEndpoint implements FabricEndpoint {
  private static final int ECANCELED = 125;

  private final StrictDomain domain;
  private final int completionQueueSize;
  private final int name;
  private final List<StrictEndpoint> inserted = new ArrayList<>();
  private final List<Posted> posted = new ArrayList<>();

  private record Posted(
      Rma rma,
      long descriptor,
      StrictEndpoint target,
      long context,
      StrictDomain.StrictRegion region) {
    /**
     * Its region, if that was closed after the post. A device refuses it then; software goes on.
     */
    StrictDomain.StrictRegion closedRegion() {
      return target.domain.regions.contains(region) ? null : region;
    }
  }

  StrictEndpoint(StrictDomain domain, int completionQueueSize) {
    this.domain = domain;
    this.completionQueueSize = completionQueueSize;
    this.name = domain.network.size();
    domain.network.add(this);
    domain.endpoints.add(this);
  }

  @Override
  public byte[] name() {
    return ByteBuffer.allocate(Integer.BYTES).putInt(name).array();
  }

  @Override
  public long insert(byte[] peerName) {
    inserted.add(domain.network.get(ByteBuffer.wrap(peerName).getInt()));
    return inserted.size() - 1L;
  }

  @Override
  public boolean post(Rma rma, long descriptor, long peer, long context) {
    assertThat(isOpen()).isTrue();
    assertThat(rma.bytes()).as("max_msg_size").isBetween(1L, domain.traits().maxMessageBytes());
    assertThat((long) posted.size()).as("transmit queue").isLessThan(domain.traits().queueDepth());
    assertThat(posted.size()).as("completion queue").isLessThan(completionQueueSize);
    assertThat(posted)
        .as("contexts in use")
        .noneMatch(other -> Math.abs(other.context - context) < CONTEXT_BYTES);
    if (domain.refused.test(rma)) {
      return false;
    }
    Native.MEMORY.asSlice(context, CONTEXT_BYTES).fill((byte) -1);
    StrictEndpoint target = inserted.get((int) peer);
    posted.add(
        new Posted(
            rma,
            descriptor,
            target,
            context,
            target.isOpen() ? target.domain.withKey(rma.key()) : null));
    domain.mostPosted = Math.max(domain.mostPosted, posted.size());
    return true;
  }

  @Override
  public void poll(Completions completions) {
    assertThat(isOpen()).isTrue();
    posted.forEach(this::assertLocalSideHolds);
    for (Posted operation : posted.reversed()) {
      if (!domain.stalled.test(operation.rma)) {
        posted.remove(operation);
        completions.completed(operation.context, make(operation));
        return;
      }
    }
  }

  @Override
  public void close() {
    posted.forEach(operation -> StrictDomain.assertMapped(operation.rma.local()));
    assertThat(domain.regions)
        .as("regions still bound")
        .noneMatch(region -> region.isBoundTo(this));
    assertThat(domain.endpoints.remove(this)).as("closed only once").isTrue();
    // Closing cannot call back the writes that have left this host.
    posted.stream()
        .filter(operation -> operation.rma.write())
        .forEach(operation -> domain.strayWrites.add(() -> make(operation)));
  }

  private boolean isOpen() {
    return domain.endpoints.contains(this);
  }

  private void assertLocalSideHolds(Posted operation) {
    Rma rma = operation.rma;
    StrictDomain.assertMapped(rma.local());
    if (domain.traits().demands(Traits.FI_MR_LOCAL)) {
      long access = rma.write() ? Domain.FI_WRITE : Domain.FI_READ;
      domain
          .withDescriptor(operation.descriptor)
          .assertAllows(rma.local(), rma.bytes(), access, this);
    }
  }

  private int make(Posted operation) {
    Rma rma = operation.rma;
    if (!operation.target.isOpen() || domain.failed.test(rma)) {
      return ECANCELED;
    }
    StrictDomain.StrictRegion closed = operation.closedRegion();
    if (closed != null && !domain.traits().loopback()) {
      return ECANCELED;
    }
    StrictDomain.StrictRegion region =
        closed != null ? closed : operation.target.domain.withKey(rma.key());
    long remote =
        rma.remote() + (domain.traits().demands(Traits.FI_MR_VIRT_ADDR) ? 0 : region.address);
    long access = rma.write() ? Domain.FI_REMOTE_WRITE : Domain.FI_REMOTE_READ;
    region.assertAllows(remote, rma.bytes(), access, operation.target);
    StrictDomain.assertMapped(remote);
    MemorySegment ours = Native.MEMORY.asSlice(rma.local(), rma.bytes());
    MemorySegment theirs = Native.MEMORY.asSlice(remote, rma.bytes());
    MemorySegment.copy(
        rma.write() ? ours : theirs,
        JAVA_BYTE,
        0,
        rma.write() ? theirs : ours,
        JAVA_BYTE,
        0,
        rma.bytes());
    return 0;
  }
}

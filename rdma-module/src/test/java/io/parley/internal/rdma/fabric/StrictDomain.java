package io.parley.internal.rdma.fabric;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Linker;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.function.Predicate;

/** A provider in this process that asserts every rule which the software providers let pass. */
final class StrictDomain implements Domain {
  private static final long PAGE =
      (int) Native.call(Linker.nativeLinker().defaultLookup().findOrThrow("getpagesize").address());
  private static final long MSYNC =
      Linker.nativeLinker().defaultLookup().findOrThrow("msync").address();

  final Set<StrictRegion> regions = new HashSet<>();
  final Set<StrictEndpoint> endpoints = new HashSet<>();

  /** Every endpoint ever opened, by name. */
  final List<StrictEndpoint> network;

  long memlockBytes = Long.MAX_VALUE;

  /** For each coming registration, the error that it meets, or 0. */
  final Queue<Integer> registrationErrors = new ArrayDeque<>();

  int registrations;
  int mostPosted;

  /** Operations that are told to try again. */
  Predicate<FabricEndpoint.Rma> refused = _ -> false;

  /** Operations that stay posted. */
  Predicate<FabricEndpoint.Rma> stalled = _ -> false;

  /** Operations that complete with an error. */
  Predicate<FabricEndpoint.Rma> failed = _ -> false;

  /** Writes that were posted when their endpoint closed. A test may let them arrive. */
  final List<Runnable> strayWrites = new ArrayList<>();

  boolean closed;
  private final Traits traits;

  final class StrictRegion implements Region {
    final long address;
    final long bytes;
    final long access;
    private final long key;
    private final long descriptor = ++registrations;
    private FabricEndpoint boundTo;

    StrictRegion(long address, long bytes, long access, long requestedKey) {
      this.address = address;
      this.bytes = bytes;
      this.access = access;
      this.key = traits.demands(Traits.FI_MR_PROV_KEY) ? 1000 + descriptor : requestedKey;
    }

    @Override
    public long key() {
      assertThat(boundTo != null)
          .as("key read once enabled")
          .isEqualTo(traits.demands(Traits.FI_MR_ENDPOINT));
      return key;
    }

    @Override
    public long descriptor() {
      return descriptor;
    }

    @Override
    public void bindAndEnable(FabricEndpoint endpoint) {
      assertThat(traits.demands(Traits.FI_MR_ENDPOINT)).as("binding is asked for").isTrue();
      boundTo = endpoint;
    }

    @Override
    public void close() {
      assertThat(regions.remove(this)).as("closed only once").isTrue();
      assertMapped(address);
    }

    void assertAllows(long start, long length, long wanted, FabricEndpoint endpoint) {
      assertThat(start).as("start").isBetween(address, address + bytes - length);
      assertThat(access & wanted).as("access").isEqualTo(wanted);
      assertThat(boundTo).isSameAs(traits.demands(Traits.FI_MR_ENDPOINT) ? endpoint : null);
    }

    boolean isBoundTo(FabricEndpoint endpoint) {
      return boundTo == endpoint;
    }
  }

  StrictDomain(Traits traits, List<StrictEndpoint> network) {
    this.traits = traits;
    this.network = network;
  }

  static void assertMapped(long address) {
    assertThat(isMapped(address)).as("still mapped").isTrue();
  }

  static boolean isMapped(long address) {
    return (int) Native.call(MSYNC, address & -PAGE, 1, 0) == 0;
  }

  @Override
  public Traits traits() {
    return traits;
  }

  @Override
  public FabricEndpoint openTarget() {
    return new StrictEndpoint(this, 0);
  }

  @Override
  public FabricEndpoint openInitiator(int completionQueueSize) {
    return new StrictEndpoint(this, completionQueueSize);
  }

  @Override
  public Region register(long address, long bytes, long access, long requestedKey)
      throws FabricException {
    assertThat(bytes).isPositive();
    assertMapped(address);
    if (traits.keyBytes() < Long.BYTES) {
      assertThat(requestedKey >>> (Byte.SIZE * traits.keyBytes())).as("excess key bits").isZero();
    }
    Integer error = registrationErrors.poll();
    if (error != null && error != 0) {
      throw new FabricException("fi_mr_reg", error);
    } else if (pinnedBytes() + bytes > memlockBytes) {
      throw new FabricException("fi_mr_reg", FabricException.ENOMEM);
    }
    var region = new StrictRegion(address, bytes, access, requestedKey);
    regions.add(region);
    return region;
  }

  @Override
  public void close() {
    assertThat(closed).as("closed before").isFalse();
    assertThat(regions).as("regions left open").isEmpty();
    assertThat(endpoints).as("endpoints left open").isEmpty();
    closed = true;
  }

  long pinnedBytes() {
    return regions.stream().mapToLong(region -> region.bytes).sum();
  }

  StrictRegion withKey(long key) {
    return only(region -> region.key == key, "a bad key reached the provider");
  }

  StrictRegion withDescriptor(long descriptor) {
    return only(region -> region.descriptor == descriptor, "no region has this descriptor");
  }

  private StrictRegion only(Predicate<StrictRegion> wanted, String otherwise) {
    return regions.stream()
        .filter(wanted)
        .findAny()
        .orElseThrow(() -> new AssertionError(otherwise));
  }
}

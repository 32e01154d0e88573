package io.parley.internal.rdma.fabric;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.layout.Layout;
import io.parley.internal.linux.Libc;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What hardware demands and software providers do not, and failures at chosen moments. */
@ParameterizedClass(name = "mr_mode {0}")
@ValueSource(
    ints = {
      Traits.FI_MR_LOCAL,
      Traits.FI_MR_LOCAL | Traits.FI_MR_BASIC,
      Traits.FI_MR_LOCAL | Traits.FI_MR_VIRT_ADDR | Traits.FI_MR_ALLOCATED | Traits.FI_MR_PROV_KEY,
      Traits.HONOURED
    })
class StrictProviderTest {
  private static final int MAX_MESSAGE = 1000;
  private static final int QUEUE_DEPTH = 4;
  private static final long TIMEOUT_NS = 30_000_000_000L;

  @Parameter int mrMode;

  private final List<StrictEndpoint> network = new ArrayList<>();
  private final List<String> warnings = new ArrayList<>();
  private final MemlockWarning memlock = new MemlockWarning(warnings::add);
  private final List<RegisteredBuffer> buffers = new ArrayList<>();
  private long now;
  private boolean software;
  private boolean cachesKeys;
  private StrictDomain near;
  private StrictDomain far;
  private LibfabricMemory initiator;
  private LibfabricMemory owner;
  private RemotePeer peer;

  @BeforeEach
  void attach() throws Exception {
    assumeTrue(Libc.isAvailable(), "shared arenas need Linux");
    near = newDomain();
    far = newDomain();
    initiator = open(near);
    owner = open(far);
    peer = initiator.attach(owner.address());
  }

  @AfterEach
  void everythingIsGivenBackOnce() {
    if (peer != null) {
      initiator.close();
      owner.close();
      buffers.forEach(RegisteredBuffer::free);
      assertThat(near.closed && far.closed).isTrue();
      assertThat(buffers).noneMatch(RegisteredBuffer::isMapped);
    }
  }

  @Test
  void aTransferWaitsAsLongAsThePeerTimeoutAndAtLeastThirtySeconds() {
    assertThat(Timeouts.of(Duration.ofMinutes(10)).batchNs()).isEqualTo(600_000_000_000L);
    assertThat(Timeouts.of(Duration.ofSeconds(1)).batchNs()).isEqualTo(30_000_000_000L);
  }

  @Test
  void transfersKeepToTheMessageSizeAndFillTheQueueNoFurther() throws Exception {
    int bytes = 20 * MAX_MESSAGE + 1;
    RegisteredBuffer theirs = buffer(owner, bytes, Access.WRITE);
    RegisteredBuffer got = buffer(initiator, bytes, Access.LOCAL);
    assertThat(get(got, theirs).await(initiator)).isNull();
    assertThat(got.bytes()).isEqualTo(RegisteredBuffer.noise(bytes, 0));
    assertThat(put(buffer(initiator, bytes, Access.LOCAL), theirs).await(initiator)).isNull();
    assertThat(theirs.bytes()).isEqualTo(RegisteredBuffer.noise(bytes, 2));
    assertThat(peer.maxTransferBytes()).isEqualTo(MAX_MESSAGE);
    assertThat(near.mostPosted).isEqualTo(QUEUE_DEPTH);
  }

  @Test
  void noBadKeyRangeOrAccessReachesTheProvider() throws Exception {
    RegisteredBuffer theirs = buffer(owner, 100, Access.READ);
    RegisteredBuffer ours = buffer(initiator, 100, Access.LOCAL);
    Outcome tooLong = get(buffer(initiator, 101, Access.LOCAL), theirs);
    Outcome write = put(ours, theirs);
    assertThat(get(ours, theirs).await(initiator)).isNull();
    assertThat(tooLong.await(initiator)).contains("outside");
    assertThat(write.await(initiator)).contains("not registered for writing");
    theirs.registration().release();
    assertThat(get(ours, theirs).await(initiator)).contains("registration has ended");
  }

  @Test
  void aPostThatIsToldToTryAgainIsRetriedUntilTheDeadline() throws Exception {
    RegisteredBuffer theirs = buffer(owner, 100, Access.READ);
    RegisteredBuffer ours = buffer(initiator, 100, Access.LOCAL);
    near.refused = _ -> true;
    Outcome late = get(ours, theirs);
    pollAWhile();
    now += TIMEOUT_NS - 1;
    pollAWhile();
    near.refused = _ -> false;
    assertThat(late.await(initiator)).isNull();

    near.refused = _ -> true;
    Outcome never = get(ours, theirs);
    pollAWhile();
    now += TIMEOUT_NS;
    assertThat(never.await(initiator)).contains("did not answer");
  }

  @Test
  void aFailedOperationFailsItsTransferAndClearsTheGate() throws Exception {
    RegisteredBuffer theirs = buffer(owner, 100, Access.WRITE);
    near.failed = StrictProviderTest::isPayload;
    assertThat(put(buffer(initiator, 100, Access.LOCAL), theirs).await(initiator))
        .contains("write failed");
    assertThat(theirs.registration().revoke()).isTrue();
  }

  @Test
  void closingASilentPeerTakesItsOperationsBackAndSparesOtherPeers() throws Exception {
    try (LibfabricMemory third = open(newDomain())) {
      RegisteredBuffer doomed = buffer(initiator, 100, Access.LOCAL);
      RegisteredBuffer spared = buffer(initiator, 200, Access.LOCAL);
      RegisteredBuffer source = buffer(third, 200, Access.READ);
      near.stalled = StrictProviderTest::isPayload;
      Outcome lost = get(doomed, buffer(owner, 100, Access.READ));
      Outcome kept =
          Outcome.ofGet(initiator.attach(third.address()), spared, source.registration().key());
      pollAWhile();
      peer.close();
      assertThat(lost.problem).contains("gone");

      near.stalled = _ -> false;
      assertThat(kept.await(initiator)).isNull();
      assertThat(spared.bytes()).isEqualTo(source.bytes());
      assertThat(doomed.bytes()).isEqualTo(RegisteredBuffer.noise(100, 0));
    }
  }

  @Test
  void addressesOfArenasClosedMidTransferStayMappedUntilItHasFailed() throws Exception {
    RegisteredBuffer theirs = buffer(owner, 100, Access.READ);
    RegisteredBuffer ours = buffer(initiator, 100, Access.LOCAL);
    near.stalled = StrictProviderTest::isPayload;
    Outcome get = get(ours, theirs);
    pollAWhile();
    for (RegisteredBuffer buffer : List.of(ours, theirs)) {
      buffer.free();
      buffer.registration().release();
    }
    pollAWhile();
    assertThat(ours.isMapped()).isTrue();

    near.stalled = _ -> false;
    assertThat(get.await(initiator)).isEqualTo(Layout.CLOSED_ARENA);
    owner.tidy();
    assertThat(List.of(ours, theirs)).noneMatch(RegisteredBuffer::isMapped);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteUnderWayAtRevokeFailsAndWritesNothing(boolean software) throws Exception {
    reopen(software, false);
    RegisteredBuffer theirs = buffer(owner, 100, Access.WRITE);
    RegisteredBuffer ours = buffer(initiator, 100, Access.LOCAL);
    near.stalled = StrictProviderTest::isPayload;
    Outcome first = put(ours, theirs);
    pollAWhile();
    assertThat(theirs.registration().revoke()).isTrue();
    Outcome second = put(ours, theirs);
    near.stalled = _ -> false;
    assertThat(first.await(initiator)).isNotBlank();
    assertThat(second.await(initiator)).contains("registration has ended");
    assertThat(theirs.bytes()).isEqualTo(RegisteredBuffer.noise(100, 0));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriterThatWakesLongAfterItsKeyEndedWritesNothing(boolean software) throws Exception {
    reopen(software, false);
    RegisteredBuffer theirs = buffer(owner, 100, Access.WRITE);
    near.stalled = StrictProviderTest::isPayload;
    Outcome put = put(buffer(initiator, 100, Access.LOCAL), theirs);
    pollAWhile();
    assertThat(theirs.registration().revoke()).isTrue();
    theirs.registration().release();
    now += 10 * TIMEOUT_NS;
    owner.poll();
    RegisteredBuffer next = buffer(owner, 100, Access.WRITE);

    near.stalled = _ -> false;
    assertThat(put.await(initiator)).isNotBlank();
    assertThat(theirs.bytes()).isEqualTo(RegisteredBuffer.noise(100, 0));
    assertThat(next.bytes()).isEqualTo(RegisteredBuffer.noise(100, 2));
    theirs.free();
    assertThat(theirs.isMapped()).as("kept for the writer").isFalse();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aWriteThatWasGivenUpCannotArriveAfterLaterOnesAndRevoke(boolean software) throws Exception {
    reopen(software, false);
    RegisteredBuffer theirs = buffer(owner, 100, Access.WRITE);
    near.stalled = StrictProviderTest::isPayload;
    Outcome lost = put(buffer(initiator, 100, Access.LOCAL), theirs);
    pollAWhile();
    now += TIMEOUT_NS;
    assertThat(lost.await(initiator)).contains("did not answer");
    near.stalled = _ -> false;
    assertThat(put(buffer(initiator, 100, Access.LOCAL), theirs).await(initiator)).isNull();
    theirs.registration().release();
    pollAWhile();
    RegisteredBuffer next = buffer(owner, 100, Access.WRITE);

    assertThat(near.strayWrites).hasSize(1).allSatisfy(Runnable::run);
    assertThat(theirs.bytes()).isEqualTo(RegisteredBuffer.noise(100, 2));
    assertThat(next.bytes()).isEqualTo(RegisteredBuffer.noise(100, 3));
  }

  @Test
  void aGetWhoseKeyEndsInTheMiddleFails() throws Exception {
    RegisteredBuffer theirs = buffer(owner, 100, Access.READ);
    near.stalled = StrictProviderTest::isPayload;
    Outcome get = get(buffer(initiator, 100, Access.LOCAL), theirs);
    pollAWhile();
    theirs.registration().release();
    near.stalled = _ -> false;
    assertThat(get.await(initiator)).contains("registration has ended");
  }

  @Test
  void aSecondMappingIsGivenUpOnceItsInitiatorHasLeft() throws Exception {
    reopen(true, false);
    RegisteredBuffer theirs = buffer(owner, 100, Access.WRITE);
    long alias = far.regions.stream().filter(r -> r.bytes == 100).findAny().orElseThrow().address;
    near.stalled = StrictProviderTest::isPayload;
    Outcome put = put(buffer(initiator, 100, Access.LOCAL), theirs);
    pollAWhile();
    theirs.registration().release();
    near.stalled = _ -> false;
    assertThat(put.await(initiator)).contains("registration has ended");
    assertThat(StrictDomain.isMapped(alias)).isTrue();
    owner.poll();
    assertThat(StrictDomain.isMapped(alias)).isFalse();
    assertThat(far.regions).noneMatch(region -> region.bytes == 100);
  }

  @Test
  void aDeviceThatCachesKeysIsGivenNothingToWrite() throws Exception {
    reopen(false, true);
    RegisteredBuffer theirs = buffer(owner, 100, Access.READ);
    assertThat(owner.accepts(theirs.memory(), Access.WRITE)).isFalse();
    assertThatThrownBy(() -> owner.register(theirs.memory(), Access.WRITE))
        .isInstanceOf(RemoteMemoryException.class);
    assertThat(get(buffer(initiator, 100, Access.LOCAL), theirs).await(initiator)).isNull();
  }

  @Test
  void aLocalRegistrationIsCachedUntilAnyThreadClosesItsScope() throws Exception {
    RegisteredBuffer ours = buffer(initiator, 100, Access.LOCAL);
    ours.registration().release();
    int registrations = near.registrations;
    initiator.register(ours.memory(), Access.LOCAL).release();
    assertThat(near.registrations).isEqualTo(registrations);

    long pinned = near.pinnedBytes();
    Thread.ofPlatform().start(ours::free).join();
    assertThat(near.pinnedBytes()).as("the closing thread calls no provider").isEqualTo(pinned);
    assertThat(ours.isMapped()).isTrue();
    initiator.tidy();
    assertThat(near.pinnedBytes()).isEqualTo(pinned - 100);
    assertThat(ours.isMapped()).isFalse();
  }

  @Test
  void theCacheIsBounded() throws Exception {
    MemorySegment memory = buffer(initiator, 1000, Access.LOCAL).memory();
    int before = near.regions.size();
    for (int at = 0; at < 3 * LocalMemory.MAX_IDLE; at++) {
      initiator.register(memory.asSlice(at, 1), Access.LOCAL).release();
    }
    assertThat(near.regions).hasSize(before + LocalMemory.MAX_IDLE);
  }

  @Test
  void aRouteIsNotTrustedUntilThePeerHasAnswered() throws Exception {
    RemotePeer peer = initiator.attach(owner.address());
    boolean proven = peer.isProven();
    for (int i = 0; i < 1000 && !proven; i++) {
      owner.poll();
      initiator.tidy();
      proven = peer.isProven();
    }
    assertThat(proven).isTrue();
    byte[] address = owner.address();
    owner.close();
    assertThat(initiator.attach(address).isProven()).isFalse();
  }

  @Test
  void aRemoteRegistrationIsNeverCached() throws Exception {
    long pinned = far.pinnedBytes();
    RegisteredBuffer theirs = buffer(owner, 100, Access.READ);
    theirs.registration().release();
    assertThat(far.pinnedBytes()).isEqualTo(pinned);
    assertThat(owner.register(theirs.memory(), Access.READ).key() / Directory.SLOTS)
        .isNotEqualTo(theirs.registration().key() / Directory.SLOTS);
  }

  @Test
  void aLowMemlockLimitEmptiesTheCacheAndThenWarnsOnce() throws Exception {
    near.memlockBytes = near.pinnedBytes() + 150;
    buffer(initiator, 100, Access.LOCAL).registration().release();
    buffer(initiator, 100, Access.READ);
    assertThat(warnings).isEmpty();

    for (Access access : Access.values()) {
      assertThatThrownBy(() -> buffer(initiator, 100, access)).hasMessageContaining("fi_mr_reg");
    }
    assertThat(warnings)
        .singleElement()
        .asString()
        .containsPattern("memlock limit is (\\d+ bytes|unlimited)")
        .contains("ulimit -l");
  }

  @Test
  void aTakenKeyIsDrawnAgain() throws Exception {
    far.registrationErrors.add(FabricException.FI_ENOKEY);
    RegisteredBuffer theirs = buffer(owner, 100, Access.READ);
    assertThat(get(buffer(initiator, 100, Access.LOCAL), theirs).await(initiator)).isNull();
  }

  @Test
  void anEndThatFailsToOpenLeavesNothingOpen() {
    for (int good = 0; good < 3; good++) {
      StrictDomain domain = newDomain();
      IntStream.range(0, good).forEach(_ -> domain.registrationErrors.add(0));
      domain.registrationErrors.add(FabricException.EPERM);
      assertThatThrownBy(() -> open(domain)).isInstanceOf(FabricException.class);
      assertThat(domain.closed).isTrue();
    }
  }

  @Test
  void onlyMemoryWhoseUnmappingCanBeDelayedIsTaken() throws Exception {
    try (Arena plain = Arena.ofShared()) {
      for (MemorySegment memory : List.of(plain.allocate(8), MemorySegment.ofArray(new byte[8]))) {
        for (Access access : Access.values()) {
          assertThat(owner.accepts(memory, access)).isFalse();
          assertThatThrownBy(() -> owner.register(memory, access))
              .isInstanceOf(RemoteMemoryException.class);
        }
      }
    }
  }

  /** Gates and records are smaller. */
  private static boolean isPayload(FabricEndpoint.Rma rma) {
    return rma.bytes() > Directory.RECORD_BYTES;
  }

  private void reopen(boolean asSoftware, boolean withCache) throws Exception {
    initiator.close();
    owner.close();
    software = asSoftware;
    cachesKeys = withCache;
    attach();
  }

  private StrictDomain newDomain() {
    return new StrictDomain(
        new Traits("strict", software, cachesKeys, mrMode, 4, MAX_MESSAGE, QUEUE_DEPTH), network);
  }

  private LibfabricMemory open(StrictDomain domain) throws Exception {
    return new LibfabricMemory(domain, new Timeouts(() -> now, TIMEOUT_NS), memlock);
  }

  /** Its seed is the number of buffers made before it. */
  private RegisteredBuffer buffer(RemoteMemory end, int bytes, Access access) throws Exception {
    buffers.add(RegisteredBuffer.of(end, bytes, buffers.size(), access));
    return buffers.getLast();
  }

  private Outcome get(RegisteredBuffer ours, RegisteredBuffer theirs) throws Exception {
    return Outcome.ofGet(peer, ours, theirs.registration().key());
  }

  private Outcome put(RegisteredBuffer ours, RegisteredBuffer theirs) throws Exception {
    return Outcome.ofPut(peer, ours, theirs.registration().key());
  }

  private void pollAWhile() {
    for (int i = 0; i < 20; i++) {
      initiator.poll();
      owner.poll();
    }
  }
}

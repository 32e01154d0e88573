package io.parley.contract;

import static io.parley.contract.Eventually.until;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.contract.Owner.Region;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What every {@link io.parley.internal.remote.RemoteMemory}, real or simulated, must do. Every test
 * also checks that each accepted transfer is completed exactly once, and only in a poll or a close.
 */
abstract class RemoteMemoryContract {
  /** No back end limits a transfer to less. */
  private static final int BYTES = 1000;

  private static final long THEIRS = 1;
  private static final long OURS = 2;

  private final List<Attempt> attempts = new ArrayList<>();
  private MemoryProvider provider;
  private LocalOwner initiator;
  private Owner owner;
  private RemotePeer peer;
  private boolean mayComplete;
  private int untimelyCompletions;

  /** One get or put, and what became of it. */
  private final class Attempt {
    final List<Optional<String>> completions = new ArrayList<>();
    final Transfer transfer = new Transfer((_, problem) -> completed(problem));
    int localRegion;
    boolean accepted;

    Attempt get() {
      return start(false);
    }

    Attempt put() {
      return start(true);
    }

    boolean succeeded() {
      return completions.equals(List.of(Optional.empty()));
    }

    byte[] local() {
      return transfer.local.toArray(JAVA_BYTE);
    }

    private Attempt start(boolean put) {
      attempts.add(this);
      try {
        if (put) {
          peer.put(transfer);
        } else {
          peer.get(transfer);
        }
        accepted = true;
      } catch (RemoteMemoryException refused) {
        assertThat(refused).message().isNotBlank();
      }
      return this;
    }

    private void completed(String problem) {
      completions.add(Optional.ofNullable(problem));
      untimelyCompletions += mayComplete ? 0 : 1;
    }
  }

  /** Called once for each test. */
  abstract MemoryProvider provider() throws Exception;

  /** Whether memory can be registered for {@link Access#WRITE}. */
  abstract boolean supportsPut();

  Owner openOwner(MemoryProvider ends) throws Exception {
    return new LocalOwner(ends);
  }

  /** Lets time pass, for a back end that has its own. */
  void advance() {}

  /** Sees why the owner could not be reached, and may skip the test. */
  void unreachable(RemoteMemoryException why) {}

  @AfterAll
  static void stopChildren() throws Exception {
    ChildOwner.stopAll();
  }

  @BeforeEach
  final void attach() throws Exception {
    provider = provider();
    initiator = new LocalOwner(provider);
    owner = openOwner(provider);
    try {
      peer = initiator.end.attach(owner.address());
    } catch (RemoteMemoryException why) {
      unreachable(why);
      throw why;
    }
  }

  @AfterEach
  final void detach() throws Exception {
    try (var _ = initiator;
        var _ = owner) {
      if (peer != null) {
        pollAWhile();
        closePeer();
      }
    }
    assertThat(untimelyCompletions).as("completions outside poll and close").isZero();
    for (Attempt attempt : attempts) {
      assertThat(attempt.completions).as("completions").hasSize(attempt.accepted ? 1 : 0);
    }
  }

  @Test
  void anEndDescribesItselfWithinTheLimits() throws Exception {
    assertThat(owner.address()).hasSizeLessThanOrEqualTo(255);
    assertThat(peer.maxTransferBytes()).isGreaterThanOrEqualTo(BYTES);
    try (Arena arena = provider.newArena(initiator.end)) {
      assertThat(initiator.end.accepts(arena.allocate(BYTES), Access.WRITE))
          .isEqualTo(supportsPut());
    }
  }

  @Test
  void aGetOfTheLargestSizeCopiesEveryByte() throws Exception {
    int bytes = (int) Math.min(peer.maxTransferBytes(), 4 << 20);
    Attempt get = prepare(owner.expose(bytes, THEIRS, Access.READ), 0, bytes).get();
    assertSucceeds(get);
    assertThat(get.local()).isEqualTo(Noise.of(bytes, THEIRS));
  }

  @Test
  void aGetHonoursBothOffsetsAndTouchesNothingElse() throws Exception {
    Region region = owner.expose(BYTES, THEIRS, Access.READ);
    for (int[] range : new int[][] {{0, 1}, {1, 7}, {333, 500}, {BYTES - 1, 1}}) {
      Attempt get = prepare(region, range[0], BYTES);
      get.transfer.local = get.transfer.local.asSlice(13, range[1]);
      assertSucceeds(get.get());

      byte[] expected = Noise.of(BYTES, OURS);
      System.arraycopy(Noise.of(BYTES, THEIRS), range[0], expected, 13, range[1]);
      assertThat(initiator.read(get.localRegion)).isEqualTo(expected);
    }
  }

  @Test
  void aGetCanFillStaging() throws Exception {
    MemorySegment staging = initiator.end.allocateStaging(BYTES);
    assertThat(initiator.end.accepts(staging, Access.LOCAL)).isTrue();
    Attempt get = prepare(owner.expose(BYTES, THEIRS, Access.READ), 0, BYTES);
    get.transfer.local = staging.asSlice(0, BYTES);
    get.transfer.registration = initiator.end.register(staging, Access.LOCAL);
    assertSucceeds(get.get());
    get.transfer.registration.release();
    assertThat(get.local()).isEqualTo(Noise.of(BYTES, THEIRS));
  }

  @Test
  void manyGetsMayBeInFlight() throws Exception {
    List<Attempt> gets = startSliceGets(100);
    for (int i = 0; i < gets.size(); i++) {
      assertSucceeds(gets.get(i));
      assertThat(gets.get(i).local())
          .isEqualTo(Arrays.copyOfRange(Noise.of(BYTES, THEIRS), 10 * i, 10 * i + 10));
    }
  }

  @Test
  void localMemoryIsNotTouchedAfterCompletion() throws Exception {
    Attempt get = prepare(owner.expose(BYTES, THEIRS, Access.READ), 0, BYTES).get();
    assertSucceeds(get);
    get.transfer.local.fill((byte) 0);
    pollAWhile();
    assertThat(get.local()).containsOnly(0);
  }

  @Test
  void aGetWithAWrongKeyFails() throws Exception {
    Region region = owner.expose(BYTES, THEIRS, Access.READ);
    for (long key : new long[] {0, ~region.key(), region.key() ^ (1L << 30)}) {
      assertFails(prepare(new Region(region.id(), key, region.address()), 0, BYTES).get());
    }
    assertStillWorks();
  }

  @Test
  void aReleasedKeyStaysDeadWhenOtherMemoryIsRegistered() throws Exception {
    Region released = owner.expose(BYTES, THEIRS, Access.READ);
    assertSucceeds(prepare(released, 0, BYTES).get());
    owner.release(released.id());
    assertFails(prepare(released, 0, BYTES).get());

    Region next = owner.expose(BYTES, THEIRS, Access.READ);
    assertFails(prepare(new Region(next.id(), released.key(), next.address()), 0, BYTES).get());
    assertSucceeds(prepare(next, 0, BYTES).get());
  }

  @Test
  void aGetOutOfBoundsFails() throws Exception {
    Region region = owner.expose(BYTES, THEIRS, Access.READ);
    for (long offset : new long[] {-1, 1, BYTES, Long.MAX_VALUE, Long.MIN_VALUE}) {
      assertFails(prepare(region, offset, BYTES).get());
    }
    assertStillWorks();
  }

  @Test
  void aPutToReadOnlyMemoryFailsAndWritesNothing() throws Exception {
    Region region = owner.expose(BYTES, THEIRS, Access.READ);
    assertFails(prepare(region, 0, BYTES).put());
    assertUnchanged(region);
  }

  @Test
  void aPutIsThereOnceItSucceedsAndTouchesNothingElse() throws Exception {
    Region region = writable();
    assertSucceeds(prepare(region, 333, 500).put());

    byte[] expected = Noise.of(BYTES, THEIRS);
    System.arraycopy(Noise.of(500, OURS), 0, expected, 333, 500);
    assertThat(owner.read(region.id())).isEqualTo(expected);
    Attempt get = prepare(region, 0, BYTES).get();
    assertSucceeds(get);
    assertThat(get.local()).as("writable memory can be got too").isEqualTo(expected);
  }

  @Test
  void manyPutsMayBeInFlight() throws Exception {
    Region region = writable();
    for (Attempt put : slices(region, 100).stream().map(Attempt::put).toList()) {
      assertSucceeds(put);
    }
    assertThat(owner.read(region.id())).isEqualTo(Noise.of(BYTES, OURS));
  }

  @Test
  void aPutWithAWrongKeyOrOutOfBoundsFailsAndWritesNothing() throws Exception {
    Region region = writable();
    assertFails(prepare(new Region(region.id(), ~region.key(), region.address()), 0, BYTES).put());
    for (long offset : new long[] {-1, 1, BYTES, Long.MAX_VALUE, Long.MIN_VALUE}) {
      assertFails(prepare(region, offset, BYTES).put());
    }
    assertUnchanged(region);
  }

  @Test
  void aPutAfterRevokeOrReleaseFailsAndWritesNothing() throws Exception {
    Region region = writable();
    revoke(region);
    assertFails(prepare(region, 0, BYTES).put());
    owner.release(region.id());
    assertFails(prepare(region, 0, BYTES).put());
    assertUnchanged(region);
  }

  @Test
  void aPutInFlightWritesNothingOnceRevokeHasSaidYes() throws Exception {
    Region region = writable();
    Attempt put = prepare(region, 0, BYTES).put();
    revoke(region);
    byte[] atRevoke = owner.read(region.id());
    await(put);
    assertThat(owner.read(region.id())).isEqualTo(atRevoke);
    assertThat(put.succeeded() && !Arrays.equals(atRevoke, put.local()))
        .as("succeeded without its bytes")
        .isFalse();
  }

  @Test
  void aGetIntoAClosedArenaFails() throws Exception {
    Region region = owner.expose(BYTES, THEIRS, Access.READ);
    Attempt closedBefore = prepare(region, 0, BYTES);
    initiator.closeArena(closedBefore.localRegion);
    assertFails(closedBefore.get());
    assertStillWorks();
  }

  @Test
  void aPutFromAClosedArenaFailsAndWritesNothing() throws Exception {
    Region region = writable();
    Attempt put = prepare(region, 0, BYTES);
    initiator.closeArena(put.localRegion);
    assertFails(put.put());
    assertUnchanged(region);
  }

  @Test
  void closingOneLocalArenaInFlightSparesTheOtherTransfers() throws Exception {
    Region region = owner.expose(BYTES, THEIRS, Access.READ);
    Attempt before = prepare(region, 0, BYTES).get();
    Attempt doomed = prepare(region, 0, BYTES).get();
    Attempt after = prepare(region, 0, BYTES).get();
    initiator.closeArena(doomed.localRegion);
    await(doomed);
    for (Attempt spared : List.of(before, after)) {
      assertSucceeds(spared);
      assertThat(spared.local()).isEqualTo(Noise.of(BYTES, THEIRS));
    }
  }

  /** It may even succeed: the protocol trusts a get only once the owner has confirmed it. */
  @Test
  void aTransferWithTheOwnersClosedArenaEndsAndHarmsNeitherSide() throws Exception {
    Region region = owner.expose(BYTES, THEIRS, supportsPut() ? Access.WRITE : Access.READ);
    owner.closeArena(region.id());
    await(prepare(region, 0, BYTES).get());
    await(prepare(region, 0, BYTES).put());
    revoke(region);
    owner.release(region.id());
    assertStillWorks();
  }

  @Test
  void registeringAClosedArenaThrowsNothingUnchecked() throws Exception {
    MemorySegment freed;
    try (Arena arena = provider.newArena(initiator.end)) {
      freed = arena.allocate(BYTES);
    }
    for (Access access : Access.values()) {
      try {
        if (initiator.end.accepts(freed, access)) {
          initiator.end.register(freed, access).release();
        }
      } catch (RemoteMemoryException refused) {
        assertThat(refused).message().isNotBlank();
      }
    }
    assertStillWorks();
  }

  @Test
  void closingAPeerFailsWhatIsInFlight() throws Exception {
    List<Attempt> gets = startSliceGets(10);
    closePeer();
    for (Attempt get : gets) {
      assertThat(get.completions).singleElement().matches(Optional::isPresent, "is a failure");
    }
    byte[] atClose = initiator.read(gets.getFirst().localRegion);
    pollAWhile();
    assertThat(initiator.read(gets.getFirst().localRegion)).isEqualTo(atClose);
  }

  @Test
  void aMalformedAddressIsRefusedWithAReason() throws Exception {
    byte[] good = owner.address();
    for (byte[] bad : List.of(new byte[0], Arrays.copyOf(good, good.length - 1), new byte[255])) {
      assertThatThrownBy(() -> initiator.end.attach(bad))
          .isInstanceOf(RemoteMemoryException.class)
          .message()
          .isNotBlank();
    }
    assertStillWorks();
  }

  private Region writable() throws Exception {
    assumeTrue(supportsPut(), "this back end only reads");
    return owner.expose(BYTES, THEIRS, Access.WRITE);
  }

  /** A transfer, not yet started, between the region and new local memory. */
  private Attempt prepare(Region remote, long offset, int bytes) throws RemoteMemoryException {
    return prepare(remote, offset, initiator.expose(bytes, OURS, Access.LOCAL));
  }

  private Attempt prepare(Region remote, long offset, Region local) {
    var attempt = new Attempt();
    attempt.localRegion = local.id();
    attempt.transfer.key = remote.key();
    attempt.transfer.address = remote.address() + offset;
    attempt.transfer.local = initiator.held(local.id()).memory();
    attempt.transfer.registration = initiator.held(local.id()).registration();
    return attempt;
  }

  /** Transfers that cover the region in equal pieces. */
  private List<Attempt> slices(Region remote, int count) throws RemoteMemoryException {
    Region local = initiator.expose(BYTES, OURS, Access.LOCAL);
    var slices = new ArrayList<Attempt>();
    for (int at = 0; at < BYTES; at += BYTES / count) {
      Attempt slice = prepare(remote, at, local);
      slice.transfer.local = slice.transfer.local.asSlice(at, BYTES / count);
      slices.add(slice);
    }
    return slices;
  }

  private List<Attempt> startSliceGets(int count) throws Exception {
    return slices(owner.expose(BYTES, THEIRS, Access.READ), count).stream()
        .map(Attempt::get)
        .toList();
  }

  private void assertSucceeds(Attempt attempt) throws Exception {
    await(attempt);
    assertThat(attempt.completions).containsExactly(Optional.empty());
  }

  /** Refusing to start is as good as failing later. */
  private void assertFails(Attempt attempt) throws Exception {
    await(attempt);
    assertThat(attempt.succeeded()).as("succeeded").isFalse();
  }

  private void assertUnchanged(Region region) throws Exception {
    assertThat(owner.read(region.id())).isEqualTo(Noise.of(BYTES, THEIRS));
  }

  private void assertStillWorks() throws Exception {
    Attempt get = prepare(owner.expose(BYTES, 3, Access.READ), 0, BYTES).get();
    assertSucceeds(get);
    assertThat(get.local()).isEqualTo(Noise.of(BYTES, 3));
  }

  private void revoke(Region region) throws Exception {
    until(
        "the registration is revoked",
        () -> {
          boolean revoked = owner.revoke(region.id());
          if (!revoked) {
            poll();
          }
          return revoked;
        });
  }

  private void await(Attempt attempt) throws Exception {
    until(
        "the transfer is completed",
        () -> {
          poll();
          return !attempt.accepted || !attempt.completions.isEmpty();
        });
  }

  private void pollAWhile() {
    for (int i = 0; i < 20; i++) {
      poll();
    }
  }

  private void poll() {
    advance();
    owner.poll();
    mayComplete = true;
    initiator.poll();
    mayComplete = false;
  }

  private void closePeer() {
    mayComplete = true;
    peer.close();
    mayComplete = false;
    peer = null;
  }
}

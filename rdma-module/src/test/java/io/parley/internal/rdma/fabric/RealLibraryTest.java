package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.linux.Libc;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemotePeer;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Loading the system's libfabric, and peers that stall or die on its software providers. */
class RealLibraryTest {
  /** CI must not pass by skipping. */
  private static final boolean REQUIRED = "true".equals(System.getenv("CI"));

  private final List<RegisteredBuffer> buffers = new ArrayList<>();

  @AfterEach
  void freeBuffers() {
    buffers.forEach(RegisteredBuffer::free);
  }

  @Test
  void theJvmKeepsItsSignalsAndTheUserTheirSettings() throws Exception {
    open("").close();
    try (var child = new Child(Map.of("FI_MR_CACHE_MAX_COUNT", "7"), "survive", "")) {
      assertThat(child.readLine()).as("null checks survived").isEqualTo("5");
      assertThat(child.readLine()).isEqualTo("7");
      child.process.toHandle().destroy();
      assertThat(child.readLine()).isEqualTo("hook");
    }
  }

  @Test
  void aMissingLibrarySaysWhatToInstall() {
    assumeTrue(Libc.isAvailable(), "libfabric needs Linux");
    System.setProperty(Library.FILE_PROPERTY, "libmissing.so");
    try {
      assertThatThrownBy(() -> LibfabricMemory.open("", "", Duration.ofSeconds(30)))
          .hasMessageContainingAll("libmissing.so", "install libfabric1");
    } finally {
      System.clearProperty(Library.FILE_PROPERTY);
    }
  }

  @Test
  void otherProvidersAreRefusedByName() {
    assertThatThrownBy(() -> LibfabricMemory.open("shm", "", Duration.ofSeconds(30)))
        .hasMessageContainingAll("\"shm\"", "checks no key", "verbs");
    assertThatThrownBy(() -> LibfabricMemory.open("pigeon", "", Duration.ofSeconds(30)))
        .hasMessageContainingAll("\"pigeon\"", "verbs");
  }

  @Test
  void withoutADeviceNoSoftwareProviderStandsInForHardware() throws Exception {
    assumeTrue(!LibfabricMemory.hasHardware(), "this host has an RDMA device");
    open("").close();
    assertThatThrownBy(() -> LibfabricMemory.openHardware("", Duration.ofSeconds(30)))
        .hasMessageContainingAll("efa found no device", "verbs found no device");
  }

  @ParameterizedTest
  @ValueSource(strings = {"net", "tcp", "sockets"})
  void aSoftwareProviderListensOnlyOnLoopback(String provider) throws Exception {
    open(provider).close();
    List<String> before = ownListeners();
    try (LibfabricMemory initiator = open(provider);
        LibfabricMemory owner = open(provider)) {
      assertThat(owner.provider()).startsWith(provider);
      assertGets(initiator, owner);
      List<String> opened = ownListeners();
      opened.removeAll(before);
      assertThat(opened).isNotEmpty().allMatch(address -> address.startsWith("0100007F:"));
    }
    assertThat(ownListeners()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(strings = {"net", "tcp", "sockets"})
  void aPeerClosedMidGetWritesNothingMoreAndTheEndStillWorks(String provider) throws Exception {
    try (LibfabricMemory initiator = open(provider);
        LibfabricMemory owner = open(provider)) {
      RegisteredBuffer theirs = buffer(owner, Child.BYTES, 1, Access.READ);
      RegisteredBuffer ours = buffer(initiator, Child.BYTES, 2, Access.LOCAL);
      RemotePeer peer = initiator.attach(owner.address());
      Outcome get = Outcome.ofGet(peer, ours, theirs.registration().key());
      pollUntilWritten(ours, initiator, owner);
      peer.close();
      assertThat(get.problem).contains("gone");

      ours.memory().fill((byte) 0);
      theirs.registration().release();
      theirs.free();
      assertGets(initiator, owner);
      assertThat(Arrays.mismatch(ours.bytes(), new byte[Child.BYTES])).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"net", "tcp", "sockets"})
  @Tag("long")
  void getsFromAKilledOwnerFail(String provider) throws Exception {
    open(provider).close();
    var domain =
        new NativeDomain(
            Info.query(Library.load(), Provider.named(provider).getFirst(), "", Traits.HONOURED));
    // Time passes quickly once the owner is dead.
    var hurry = new AtomicBoolean();
    var timeouts =
        new Timeouts(
            () -> System.nanoTime() * (hurry.get() ? 100 : 1), Duration.ofSeconds(30).toNanos());
    try (var initiator = new LibfabricMemory(domain, timeouts, MemlockWarning.OF_PROCESS);
        var owner = new Child(Map.of(), "own", provider)) {
      long key = Long.parseLong(owner.readLine());
      RemotePeer peer = initiator.attach(HexFormat.of().parseHex(owner.readLine()));
      RegisteredBuffer ours = buffer(initiator, Child.BYTES, 2, Access.LOCAL);
      Outcome underWay = Outcome.ofGet(peer, ours, key);
      pollUntilWritten(ours, initiator);
      owner.close();
      for (int i = 0; i < 1000; i++) {
        initiator.poll();
      }
      hurry.set(true);
      underWay.await(initiator);
      assertThat(
              underWay.problem != null
                  || Arrays.equals(ours.bytes(), RegisteredBuffer.noise(Child.BYTES, 1)))
          .as("failed, or has every byte")
          .isTrue();
      assertThat(Outcome.ofGet(peer, ours, key).await(initiator)).isNotBlank();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "net, true",
    "net, false",
    "tcp, true",
    "tcp, false",
    "sockets, true",
    "sockets, false"
  })
  void eitherEndMayCloseMidPut(String provider, boolean ownerFirst) throws Exception {
    try (LibfabricMemory initiator = open(provider);
        LibfabricMemory owner = open(provider)) {
      RegisteredBuffer theirs = buffer(owner, Child.BYTES, 1, Access.WRITE);
      RegisteredBuffer ours = buffer(initiator, Child.BYTES, 2, Access.LOCAL);
      Outcome put =
          Outcome.ofPut(initiator.attach(owner.address()), ours, theirs.registration().key());
      pollUntilWritten(theirs, initiator, owner);
      for (LibfabricMemory end :
          ownerFirst ? List.of(owner, initiator) : List.of(initiator, owner)) {
        end.close();
        (end == owner ? theirs : ours).free();
        for (int i = 0; i < 100; i++) {
          initiator.poll();
          owner.poll();
        }
      }
      assertThat(put.problem).isNotBlank();
      assertThat(List.of(ours, theirs)).noneMatch(RegisteredBuffer::isMapped);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"net", "tcp", "sockets"})
  @Tag("long")
  void aWriterKilledMidPutDoesNotHoldUpRevoke(String provider) throws Exception {
    try (LibfabricMemory owner = open(provider)) {
      RegisteredBuffer ours = buffer(owner, Child.BYTES, 2, Access.WRITE);
      String address = HexFormat.of().formatHex(owner.address());
      try (var _ = new Child(Map.of(), "put", provider, address, "" + ours.registration().key())) {
        pollUntilWritten(ours, owner);
      }
      assertThat(ours.registration().revoke()).isTrue();
      ours.registration().release();
      ours.free();
      try (LibfabricMemory initiator = open(provider)) {
        assertGets(initiator, owner);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"net", "tcp", "sockets"})
  @Tag("long")
  void aWriterStoppedMidPutWritesNothingWhenItWakesAfterRevoke(String provider) throws Exception {
    open(provider).close();
    var domain =
        new NativeDomain(
            Info.query(Library.load(), Provider.named(provider).getFirst(), "", Traits.HONOURED));
    var skippedNs = new AtomicLong();
    var timeouts =
        new Timeouts(() -> System.nanoTime() + skippedNs.get(), Duration.ofSeconds(30).toNanos());
    try (var owner = new LibfabricMemory(domain, timeouts, MemlockWarning.OF_PROCESS)) {
      RegisteredBuffer ours = buffer(owner, Child.BYTES, 2, Access.WRITE);
      String address = HexFormat.of().formatHex(owner.address());
      try (var writer =
          new Child(Map.of(), "put", provider, address, "" + ours.registration().key())) {
        pollUntilWritten(ours, owner);
        writer.signal("STOP");
        // The writer stays stopped for far longer than the owner waits for any initiator.
        boolean revoked = ours.registration().revoke();
        skippedNs.set(10 * timeouts.initiatorNs());
        owner.poll();
        assertThat(revoked || ours.registration().revoke()).isTrue();
        ours.registration().release();
        ours.memory().fill((byte) 0);

        writer.signal("CONT");
        while (!writer.hasLine()) {
          assertThat(writer.process.isAlive()).isTrue();
          owner.poll();
        }
        assertThat(Arrays.mismatch(ours.bytes(), new byte[Child.BYTES])).isEqualTo(-1);
        // Only a provider with a thread of its own can have finished before the signal came.
        if (!provider.equals("sockets")) {
          assertThat(writer.readLine()).as("the writer's problem").isNotEqualTo("null");
        }
      }
      try (LibfabricMemory initiator = open(provider)) {
        assertGets(initiator, owner);
      }
    }
  }

  private static LibfabricMemory open(String provider) throws RemoteMemoryException {
    try {
      return LibfabricMemory.open(provider, "", Duration.ofSeconds(30));
    } catch (RemoteMemoryException missing) {
      assumeTrue(REQUIRED, missing::getMessage);
      throw missing;
    }
  }

  private RegisteredBuffer buffer(RemoteMemory end, int bytes, long seed, Access access)
      throws Exception {
    buffers.add(RegisteredBuffer.of(end, bytes, seed, access));
    return buffers.getLast();
  }

  private void assertGets(LibfabricMemory initiator, LibfabricMemory owner) throws Exception {
    RegisteredBuffer theirs = buffer(owner, 1000, 3, Access.READ);
    RegisteredBuffer ours = buffer(initiator, 1000, 4, Access.LOCAL);
    Outcome get =
        Outcome.ofGet(initiator.attach(owner.address()), ours, theirs.registration().key());
    assertThat(get.await(initiator, owner)).isNull();
    assertThat(ours.bytes()).isEqualTo(RegisteredBuffer.noise(1000, 3));
  }

  private static void pollUntilWritten(RegisteredBuffer target, RemoteMemory... ends) {
    long first = target.memory().get(JAVA_LONG, 0);
    pollUntil(() -> target.memory().get(JAVA_LONG, 0) != first, ends);
  }

  private static void pollUntil(BooleanSupplier goal, RemoteMemory... ends) {
    long start = System.nanoTime();
    while (!goal.getAsBoolean()) {
      assertThat(System.nanoTime() - start).as("time waited").isLessThan(20_000_000_000L);
      Stream.of(ends).forEach(RemoteMemory::poll);
    }
  }

  /** This process's listening TCP sockets, as the kernel writes their addresses. */
  private static List<String> ownListeners() throws IOException {
    var descriptors = new HashSet<String>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      if (Files.isSymbolicLink(descriptor.toPath())) {
        descriptors.add(Files.readSymbolicLink(descriptor.toPath()).toString());
      }
    }
    var addresses = new ArrayList<String>();
    for (Path table : List.of(Path.of("/proc/self/net/tcp"), Path.of("/proc/self/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] columns = line.strip().split(" +", -1);
        if (columns[3].equals("0A") && descriptors.contains("socket:[" + columns[9] + "]")) {
          addresses.add(columns[1]);
        }
      }
    }
    return addresses;
  }
}

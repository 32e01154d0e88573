package io.parley.endtoend;

import static io.parley.endtoend.Job.E;
import static io.parley.endtoend.Talk.assertStatus;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import io.parley.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Sizes and offsets that do not fit in 32 bits. */
@Tag("long")
class HugeMessageTest {
  private static final long GIB = 1L << 30;
  private static final long CAPACITY = 4 * GIB + 16;
  private static final byte BLANK = (byte) 0xA5;

  // Shared by all tests: touching fresh pages costs more than moving them.
  private static Arena arena;
  private static MemorySegment source;
  private static MemorySegment target;

  @BeforeAll
  static void allocate() throws Throwable {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    assumeTrue(memory > 7 * GIB, "needs a machine with 8 GiB");
    arena = Arena.ofShared();
    target = arena.allocate(CAPACITY);
    source = untouchedZeros(CAPACITY);
    for (long at = 0; at < CAPACITY; at += 16 << 20) {
      source.set(JAVA_LONG, at, ~at);
    }
  }

  @AfterAll
  static void release() {
    if (arena != null) {
      arena.close();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("io.parley.endtoend.Job#hostVariants")
  void aMessagePastTwoGibibytesArrives(Job job) {
    transfer(job, 2 * GIB + 8);
  }

  /** One shortcut setting gets and the other streams, since a run of each costs seconds. */
  @ParameterizedTest(name = "{0}")
  @MethodSource("io.parley.endtoend.Job#hostVariants")
  void aMessagePastFourGibibytesArrives(Job job) {
    transfer(
        job.has("shortcut", "on")
            ? job.with("remote-memory", "cma").with("rendezvous", "get")
            : job.with("rendezvous", "stream"),
        4 * GIB + 8);
  }

  /** Of the links between hosts, only Aeron's counts the bytes that it has carried. */
  @Test
  void aMessagePastTwoGibibytesArrivesOverUdp() {
    Job udp = Job.networkVariants().filter(job -> job.has("link", "udp")).findFirst().orElseThrow();
    transfer(udp, 2 * GIB + 8);
  }

  @OnEveryVariant
  void twoBlocksThreeGibibytesApartArrive(Job job) {
    job.run(
        2,
        world -> {
          for (int block : new int[] {8, 64 * E}) {
            if (world.rank() == 0) {
              world.send(Buffer.of(source).strided(0, 2, block, 3 * GIB), 1, 0);
              continue;
            }
            Inbox near = new Inbox(target.asSlice(0, block + 2L * Inbox.MARGIN_BYTES));
            Inbox far = new Inbox(target.asSlice(3 * GIB, block + 2L * Inbox.MARGIN_BYTES));
            Buffer into = Buffer.of(target).strided(Inbox.MARGIN_BYTES, 2, block, 3 * GIB);
            assertStatus(world.receive(into, 0, 0), 0, 0, 2L * block);
            near.assertHolds(source.asSlice(0, block));
            far.assertHolds(source.asSlice(3 * GIB, block));
          }
        });
  }

  @Test
  void sendReceiveWorksInPlacePastTwoGibibytes() {
    long bytes = 2 * GIB + 8;
    MemorySegment both = target.asSlice(0, bytes).fill(BLANK);
    both.set(JAVA_LONG, bytes - 8, 42);
    MemorySegment theirs = source.asSlice(0, bytes);
    MemorySegment received = target.asSlice(bytes, bytes);
    Job.hostVariants()
        .findFirst()
        .orElseThrow()
        .run(
            world -> world.sendReceive(Buffer.of(both), 1, 0, Buffer.of(both), 1, 0),
            world -> {
              world.sendSync(Buffer.of(theirs), 0, 0);
              assertStatus(world.receive(Buffer.of(received), 0, 0), 0, 0, bytes);
            });
    assertThat(both.mismatch(theirs)).isEqualTo(-1);
    both.fill(BLANK).set(JAVA_LONG, bytes - 8, 42);
    assertThat(received.mismatch(both)).isEqualTo(-1);
  }

  private static void transfer(Job job, long bytes) {
    MemorySegment data = source.asSlice(0, bytes);
    MemorySegment into = target.asSlice(0, bytes + 8).fill(BLANK);
    job.run(
        world -> world.send(Buffer.of(data), 1, 0),
        world -> {
          assertThat(world.probe(0, 0).bytes()).isEqualTo(bytes);
          assertStatus(world.receive(Buffer.of(into), 0, 0), 0, 0, bytes);
        });
    assertThat(into.mismatch(data)).as("bytes that are right").isEqualTo(bytes);
    assertThat(into.asSlice(bytes).toArray(JAVA_BYTE)).containsOnly(BLANK);
  }

  /** Unlike an arena's memory, pages from calloc take no room until they are written. */
  private static MemorySegment untouchedZeros(long bytes) throws Throwable {
    Linker linker = Linker.nativeLinker();
    MethodHandle calloc =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("calloc"),
            FunctionDescriptor.of(ADDRESS, JAVA_LONG, JAVA_LONG));
    MethodHandle free =
        linker.downcallHandle(
            linker.defaultLookup().findOrThrow("free"), FunctionDescriptor.ofVoid(ADDRESS));
    var memory = (MemorySegment) calloc.invokeExact(bytes, 1L);
    assertThat(memory.address()).as("calloc's result").isNotZero();
    return memory.reinterpret(
        bytes,
        arena,
        address -> {
          try {
            free.invokeExact(address);
          } catch (Throwable impossible) {
            throw new LinkageError("free", impossible);
          }
        });
  }
}

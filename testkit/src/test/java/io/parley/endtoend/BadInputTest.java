package io.parley.endtoend;

import static io.parley.Communicator.ANY_SOURCE;
import static io.parley.Communicator.ANY_TAG;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Program;
import io.parley.internal.settings.Settings;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A mistake is refused with a message that names it, and has no effect. */
class BadInputTest {
  private static final Buffer ONE_INT = Buffer.of(new int[1]);

  @OnEveryVariant
  void aWrongRankOrTagIsRefusedAndNothingIsSent(Job job) {
    assertNothingIsSent(
        job,
        world -> {
          for (int rank : new int[] {2, -1, Integer.MAX_VALUE}) {
            everySend(world, ONE_INT, rank, 0)
                .forEach(call -> assertRefused(call, "rank", Integer.toString(rank)));
            everyReceive(world, ONE_INT, rank, 0)
                .forEach(call -> assertRefused(call, "rank", Integer.toString(rank)));
            everyProbe(world, rank, 0)
                .forEach(call -> assertRefused(call, "rank", Integer.toString(rank)));
            assertRefused(() -> world.broadcast(ONE_INT, rank), Integer.toString(rank));
            assertRefused(
                () -> world.gather(ONE_INT, Buffer.of(new int[2]), rank), Integer.toString(rank));
          }
          everySend(world, ONE_INT, 1, -1).forEach(call -> assertRefused(call, "tag", "-1"));
          everyReceive(world, ONE_INT, 1, -1).forEach(call -> assertRefused(call, "tag", "-1"));
          everyProbe(world, 1, -1).forEach(call -> assertRefused(call, "tag", "-1"));
          everySend(world, ONE_INT, ANY_SOURCE, 0)
              .forEach(call -> assertRefused(call, "ANY_SOURCE"));
          everySend(world, ONE_INT, 1, ANY_TAG).forEach(call -> assertRefused(call, "ANY_TAG"));
        });
  }

  @OnEveryVariant
  void memoryThatCannotBeFilledIsRefusedAndNothingIsSent(Job job) {
    Buffer readOnly = Buffer.of(Memory.NATIVE.allocate(8).asReadOnly());
    Buffer overlapping = Buffer.of(new int[8]).indexed(new long[] {0, 2}, new long[] {3, 3});
    assertNothingIsSent(
        job,
        world -> {
          everyReceive(world, readOnly, 1, 0).forEach(call -> assertRefused(call, "read-only"));
          everyReceive(world, overlapping, 1, 0).forEach(call -> assertRefused(call, "overlap"));
          assertRefused(() -> world.broadcast(readOnly, 1), "read-only");
          assertRefused(() -> world.allReduce(readOnly, Op.SUM), "read-only");
        });
  }

  @OnEveryVariant
  void aCollectiveWhoseBuffersDoNotFitIsRefusedAndNothingIsSent(Job job) {
    assertNothingIsSent(
        job,
        world -> {
          assertRefused(() -> world.gather(Buffer.of(new int[3]), Buffer.of(new int[5]), 0), "5");
          assertRefused(
              () -> world.allReduce(Buffer.of(new int[3]), Buffer.of(new int[2]), Op.SUM),
              "3",
              "2");
          assertRefused(
              () -> world.allReduce(Buffer.of(new int[2]), Buffer.of(new float[2]), Op.SUM),
              "int",
              "float");
          assertRefused(() -> world.allReduce(1.0, Op.XOR), "XOR", "double");
        });
  }

  @Test
  void aNegativeCountOrALayoutThatOverrunsIsRefused() {
    Buffer ten = Buffer.of(new int[10]);
    assertRefused(() -> ten.slice(0, -1), "-1");
    assertRefused(() -> ten.slice(-1, 2), "-1");
    assertRefused(() -> ten.slice(4, 7), "10");
    assertRefused(() -> ten.slice(2, 5).slice(0, 6), "5");
    assertRefused(() -> ten.strided(0, -2, 1, 2), "-2");
    assertRefused(() -> ten.strided(0, 2, -3, 4), "-3");
    assertRefused(() -> ten.strided(0, 2, 1, -4), "-4");
    assertRefused(() -> ten.strided(0, 3, 3, 4), "10");
    assertRefused(() -> ten.indexed(new long[] {0, 8}, new long[] {1, 3}), "10");
    assertRefused(() -> ten.indexed(new long[] {0}, new long[] {-1}), "-1");
    assertRefused(() -> ten.indexed(new long[] {0, 1}, new long[] {1}), "2", "1");
    assertThat(ten.strided(0, 3, 2, 4).count()).as("a layout that just fits").isEqualTo(6);
  }

  @Test
  void aLayoutWhoseEndOverflowsIsRefused() {
    Buffer ten = Buffer.of(new long[10]);
    assertRefused(() -> ten.slice(1, Long.MAX_VALUE), "10");
    assertRefused(() -> ten.slice(1L << 61, 1), "10");
    assertRefused(() -> ten.strided(0, 5, 1, 1L << 62), "10");
    assertRefused(() -> ten.indexed(new long[] {Long.MAX_VALUE}, new long[] {2}), "10");
  }

  @Test
  void memoryThatCannotBeABufferIsRefused() {
    try (Arena confined = Arena.ofConfined()) {
      assertRefused(() -> Buffer.of(confined.allocate(8)), "confined", "ofShared");
      assertRefused(() -> Buffer.of(confined.allocate(8), JAVA_INT), "confined", "ofShared");
      assertRefused(() -> Buffer.of(confined.allocate(8).asByteBuffer()), "confined", "ofShared");
    }
    assertRefused(() -> Buffer.of(Memory.NATIVE.allocate(10), JAVA_INT), "10");
    assertRefused(() -> Buffer.concat(ONE_INT, Buffer.of(new double[1])), "int", "double");
  }

  @ParameterizedTest
  @CsvSource({
    "parley.lnik, ipc, parley.lnik",
    "parley.link, pigeon, pigeon",
    "parley.shortcut, perhaps, perhaps",
    "parley.rendezvous, fetch, fetch",
    "parley.remote-memory, dma, dma",
    "parley.eager-limit, large, large",
    "parley.eager-limit, -1, -1",
    "parley.credit, -1, -1",
    "parley.peer-timeout, soon, soon"
  })
  void aWrongSettingIsNamed(String key, String value, String culprit) {
    assertRefused(() -> Settings.load(Map.of(key, value)), key, culprit);
  }

  @Test
  void aJobNeedsARank() {
    assertRefused(() -> Parley.run(0, _ -> {}), "0");
  }

  private static void assertRefused(ThrowingCallable call, String... named) {
    assertThatIllegalArgumentException().isThrownBy(call).withMessageContainingAll(named);
  }

  /** Rank 0 makes the mistakes. The next message, and the next collective, must still match. */
  private static void assertNothingIsSent(Job job, Program mistakes) {
    job.run(
        world -> {
          mistakes.run(world);
          Job.assertNothingOpen(world);
          sendInt(world, 7, 1, 99);
        },
        world -> {
          assertThat(world.probe(ANY_SOURCE, ANY_TAG).tag()).isEqualTo(99);
          assertThat(receiveInt(world, 0, 99)).isEqualTo(7);
        });
  }

  private static List<ThrowingCallable> everySend(
      Communicator world, Buffer data, int to, int tag) {
    return List.of(
        () -> world.send(data, to, tag),
        () -> world.sendSync(data, to, tag),
        () -> world.isend(data, to, tag),
        () -> world.isendSync(data, to, tag),
        () -> world.persistentSend(data, to, tag),
        () -> world.sendReceive(data, to, tag, Buffer.empty(), 1, 0));
  }

  private static List<ThrowingCallable> everyReceive(
      Communicator world, Buffer into, int from, int tag) {
    return List.of(
        () -> world.receive(into, from, tag),
        () -> world.ireceive(into, from, tag),
        () -> world.persistentReceive(into, from, tag),
        () -> world.sendReceive(Buffer.empty(), 1, 0, into, from, tag));
  }

  private static List<ThrowingCallable> everyProbe(Communicator world, int from, int tag) {
    return List.of(
        () -> world.probe(from, tag),
        () -> world.tryProbe(from, tag),
        () -> world.awaitMessage(from, tag),
        () -> world.nextMessage(from, tag));
  }
}

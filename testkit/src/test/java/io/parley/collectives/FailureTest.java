package io.parley.collectives;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.CancelledException;
import io.parley.CollectiveMismatchException;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Program;
import io.parley.internal.request.Tuning.Algorithms;
import io.parley.testkit.internal.Run;
import io.parley.testkit.internal.Search;
import io.parley.testkit.internal.Setup;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Mismatches and other failures end every rank's call, and say why. */
class FailureTest {
  private static final int SEEDS = Integer.getInteger("collectives.seeds", 4);

  /** One rank makes the odd call, and the message has both words. */
  private record Mismatch(String usualWord, Program usual, String oddWord, Program odd) {
    @Override
    public String toString() {
      return usualWord + " against " + oddWord;
    }
  }

  static Stream<Mismatch> mismatches() {
    Op first = Op.of("first", int[].class, 1, false, (a, _) -> a);
    Op last = Op.of("last", int[].class, 1, false, (_, b) -> b);
    return Stream.of(
        new Mismatch("barrier", Communicator::barrier, "allReduce", w -> w.allReduce(1L, Op.SUM)),
        new Mismatch(
            "broadcast",
            w -> w.broadcast(ints(2), 0),
            "reduce",
            w -> w.reduce(ints(2), ints(2), Op.SUM, 0)),
        new Mismatch(
            "exclusiveScan",
            w -> w.exclusiveScan(ints(2), ints(2), Op.SUM),
            "called scan",
            w -> w.scan(ints(2), ints(2), Op.SUM)),
        new Mismatch(
            "root 0", w -> w.broadcast(ints(2), 0), "root 1", w -> w.broadcast(ints(2), 1)),
        new Mismatch(
            "root 1",
            w -> w.broadcastBytes(new byte[3], 1),
            "root 0",
            w -> w.broadcastBytes(new byte[3], 0)),
        new Mismatch(
            "root 0",
            w -> w.gather(ints(1), ints(w.size()), 0),
            "root 1",
            w -> w.gather(ints(1), ints(w.size()), 1)),
        new Mismatch(
            "root 1",
            w -> w.scatter(ints(w.size()), ints(1), 1),
            "root 0",
            w -> w.scatter(ints(w.size()), ints(1), 0)),
        new Mismatch(
            "2 ints",
            w -> w.allReduce(ints(2), Op.SUM),
            "9000 ints",
            w -> w.allReduce(ints(9000), Op.SUM)),
        new Mismatch(
            "9000 ints", w -> w.broadcast(ints(9000), 0), "0 bytes", w -> w.broadcast(ints(0), 0)),
        new Mismatch(
            "ints",
            w -> w.allGather(ints(2), ints(2 * w.size())),
            "floats",
            w -> w.allGather(Buffer.of(new float[2]), Buffer.of(new float[2 * w.size()]))),
        new Mismatch(
            "ints",
            w -> w.allReduce(ints(2), Op.SUM),
            "bytes",
            w -> w.allReduce(Buffer.of(new byte[8]), Op.SUM)),
        new Mismatch("SUM", w -> w.allReduce(1L, Op.SUM), "MAX", w -> w.allReduce(1L, Op.MAX)),
        new Mismatch(
            "a user's operator",
            w -> w.allReduce(ints(2), first),
            "not the same",
            w -> w.allReduce(ints(2), last)),
        new Mismatch(
            "2 ints",
            w -> w.gather(ints(2), list(w, 2), 0),
            "3 ints",
            w -> w.gather(ints(3), list(w, 3), 0)),
        new Mismatch(
            "2 ints",
            w -> w.scatter(list(w, 2), ints(2), 0),
            " 0 ",
            w -> w.scatter(list(w, 0), ints(0), 0)),
        new Mismatch(
            "2 ints",
            w -> w.allToAll(list(w, 2), list(w, 2)),
            "3 ints",
            w -> w.allToAll(list(w, 3), list(w, 3))),
        new Mismatch(
            "allGather",
            w -> w.allGather(ints(2), list(w, 2)),
            "counts",
            w -> w.allGather(ints(3), list(w, 3))),
        new Mismatch(
            "reduceScatter",
            w -> w.reduceScatter(list(w, 2), ints(2), Op.SUM),
            "counts",
            w -> w.reduceScatter(list(w, 0), ints(0), Op.SUM)));
  }

  @ParameterizedTest
  @MethodSource("mismatches")
  void aMismatchNamesTwoRanksAndTheirCalls(Mismatch mismatch) {
    for (int seed = 0; seed < 3 * SEEDS; seed++) {
      int ranks = 2 + seed % 5;
      int odd = seed / 2 % ranks;
      List<ParleyException> failures =
          failures(
              simulated(ranks, seed),
              world -> (world.rank() == odd ? mismatch.odd : mismatch.usual).run(world));
      assertMismatch(failures, ranks, mismatch.usualWord, mismatch.oddWord);
    }
    List<ParleyException> failures =
        failures(
            threads(3), world -> (world.rank() == 1 ? mismatch.odd : mismatch.usual).run(world));
    assertMismatch(failures, 3, mismatch.usualWord, mismatch.oddWord);
  }

  @Test
  void ranksThatAllWaitOrAllSendFindTheirMismatch() {
    for (int offset = 0; offset < 2; offset++) {
      int ahead = offset;
      for (Consumer<Program> job : jobs(4)) {
        assertMismatch(
            failures(job, w -> w.broadcast(ints(1), (w.rank() + ahead) % 4)),
            4,
            "broadcast",
            "root");
        assertMismatch(
            failures(job, w -> w.gather(ints(1), list(w, 1), (w.rank() + ahead) % 4)),
            4,
            "gather",
            "root");
      }
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anOperatorThatThrowsFailsEveryRank(boolean checked) {
    Exception thrown =
        checked ? new IOException("no sum today") : new IllegalStateException("no sum today");
    Op broken = Op.of("broken", int[].class, 1, false, (_, _) -> sneak(thrown));
    for (Consumer<Program> job : jobs(5)) {
      for (int count : new int[] {1, 3000}) {
        List<ParleyException> failures =
            failures(job, w -> w.reduceScatter(ints(5 * count), ints(count), broken));
        assertThat(failures)
            .hasSize(5)
            .allSatisfy(failure -> assertThat(failure).hasMessageContaining("no sum today"));
        assertThat(failures).anySatisfy(failure -> assertThat(failure).hasCause(thrown));
      }
    }
  }

  @Test
  void anOperatorMustReturnAWholeElement() {
    Op narrow = Op.of("narrow", int[].class, 2, true, (_, _) -> new int[1]);
    assertThat(failures(simulated(3, 0), w -> w.allReduce(ints(2), narrow)))
        .hasSize(3)
        .allSatisfy(
            failure ->
                assertThat(failure)
                    .hasMessageContaining("narrow must return an array of 2 values"));
  }

  @Test
  void anInterruptFailsEveryRank() {
    for (Consumer<Program> job : jobs(4)) {
      List<ParleyException> failures =
          failures(
              job,
              world -> {
                if (world.rank() != 0) {
                  if (world.rank() == 1) {
                    world.receive(Buffer.empty(), 0, 0);
                  }
                  world.allReduce(ints(3000), Op.SUM);
                  return;
                }
                try {
                  Thread.currentThread().interrupt();
                  world.allReduce(ints(3000), Op.SUM);
                } finally {
                  assertThat(Thread.interrupted()).isTrue();
                  world.send(Buffer.empty(), 1, 0);
                }
              });
      assertThat(failures)
          .hasSize(4)
          .allSatisfy(failure -> assertThat(failure).hasMessageContaining("interrupt"));
      assertThat(failures).hasAtLeastOneElementOfType(CancelledException.class);
    }
  }

  @Test
  void aClosedArenaFailsEveryRank() {
    Buffer closed;
    try (Arena arena = Arena.ofShared()) {
      closed = Buffer.of(arena.allocate(JAVA_INT, 3000), JAVA_INT);
    }
    for (int count : new int[] {2, 3000}) {
      Function<Communicator, Buffer> spoilt =
          w -> w.rank() == 2 ? closed.slice(0, count) : ints(count);
      for (Consumer<Program> job : jobs(4)) {
        assertArenaFailure(failures(job, w -> w.allReduce(ints(count), spoilt.apply(w), Op.SUM)));
      }
      // The simulated link may take a part of a frame that then cannot be finished, and so break.
      assertArenaFailure(failures(threads(4), w -> w.allReduce(spoilt.apply(w), Op.SUM)));
    }
  }

  @Test
  void aRankThatClosesEarlyFailsTheOthers() {
    for (Consumer<Program> job : jobs(5)) {
      job.accept(
          world -> {
            if (world.rank() == 3) {
              world.close();
            } else {
              assertThatThrownBy(() -> world.allReduce(ints(3000), Op.SUM))
                  .isInstanceOf(PeerFailedException.class);
            }
          });
    }
  }

  /** Each collective that ends well has the right data, whichever others fail. */
  @Test
  void failedTransfersAndDeathsNeverHangOrCorrupt() {
    var failed = new AtomicInteger();
    for (int i = 0; i < 6 * SEEDS; i++) {
      int seed = i;
      int ranks = 2 + seed % 5;
      Setup setup =
          Setup.of(ranks)
              .with(new Setup.Algorithms(Jobs.FORCED.get(seed / 2 % 2), 1000))
              .with(seed % 2 == 0 ? new Setup.FailTransfers() : new Setup.Kill(seed % ranks));
      Search.run(
          setup,
          seed,
          world -> {
            try {
              Tour.run(world, seed, 400, null);
            } catch (ParleyException failure) {
              assertThat(failure).isNotInstanceOf(CollectiveMismatchException.class);
              failed.incrementAndGet();
            }
          });
    }
    assertThat(failed).hasPositiveValue();
  }

  @Test
  void badArgumentsAreRefusedByNameAndSendNothing() {
    Buffer four = ints(4);
    Buffer readOnly = Buffer.of(MemorySegment.ofArray(new int[2]).asReadOnly(), JAVA_INT);
    Buffer doubles = Buffer.of(new double[1]);
    Run.Result run =
        Jobs.simulate(
            2,
            Algorithms.AUTO,
            Jobs.WHOLE,
            0,
            w -> {
              int me = w.rank();
              refused("root", () -> w.broadcast(four, 2));
              refused("root", () -> w.broadcastBytes(new byte[0], Communicator.NO_PEER));
              refused("root", () -> w.reduce(four, four, Op.SUM, -1));
              refused("read-only", () -> w.broadcast(readOnly, 1 - me));
              refused("read-only", () -> w.allReduce(readOnly, Op.SUM));
              refused("read-only", () -> w.allGather(ints(1), readOnly));
              refused("result", () -> w.allReduce(four, ints(3), Op.SUM));
              refused("result", () -> w.scan(ints(2), doubles, Op.SUM));
              refused("result", () -> w.gather(ints(1), four, me));
              refused("data", () -> w.scatter(four, ints(1), me));
              refused("overlap", () -> w.allReduce(four.slice(0, 3), four.slice(1, 3), Op.SUM));
              refused("own block", () -> w.allGather(four.slice(2L * (1 - me), 2), four));
              refused("divide", () -> w.allToAll(ints(3), ints(3)));
              refused("one for each of 2 ranks", () -> w.allGather(four, List.of(four)));
              refused(
                  "one element type",
                  () ->
                      w.allToAll(
                          list(w, 2),
                          me == 0 ? List.of(ints(2), doubles) : List.of(doubles, ints(2))));
              refused("XOR is bitwise", () -> w.allReduce(1.0, Op.XOR));
              refused(
                  "elements of 2 values", () -> w.reduceScatter(ints(2), ints(1), Op.MIN_LOCATION));
              refused(
                  "first takes longs",
                  () -> w.allReduce(four, Op.of("first", long[].class, 1, true, (a, _) -> a)));
            });
    assertThat(run.messages()).isEmpty();
    refused("arrays of numbers", () -> Op.of("first", String[].class, 1, true, (a, _) -> a));
    refused("1 to 1024 longs", () -> Op.of("first", long[].class, 0, true, (a, _) -> a));
  }

  private static void refused(String words, Runnable call) {
    assertThatThrownBy(call::run)
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(words);
  }

  private static void assertArenaFailure(List<ParleyException> failures) {
    assertThat(failures)
        .hasSize(4)
        .allSatisfy(failure -> assertThat(failure).hasMessageContaining("arena was closed"));
  }

  private static void assertMismatch(List<ParleyException> failures, int ranks, String... words) {
    assertThat(failures)
        .hasSize(ranks)
        .allSatisfy(
            failure ->
                assertThat(failure)
                    .isInstanceOf(CollectiveMismatchException.class)
                    .hasMessageFindingMatch("rank (\\d) called .*, but rank (?!\\1)\\d called")
                    .hasMessageContainingAll(words));
  }

  /**
   * What the ranks' call, or else a collective after it, throws. No rank leaves before all know.
   */
  private static List<ParleyException> failures(Consumer<Program> job, Program call) {
    var failures = new CopyOnWriteArrayList<ParleyException>();
    job.accept(
        world -> {
          try (Communicator spare = world.duplicate()) {
            spare.barrier();
            try {
              call.run(world);
              world.barrier();
              // A barrier in shared slots can overtake the call's messages. This is too long for
              // them.
              world.allReduce(ints(3000), Op.SUM);
            } catch (ParleyException failure) {
              failures.add(failure);
            }
            spare.barrier();
          }
        });
    return failures;
  }

  private static List<Consumer<Program>> jobs(int ranks) {
    return Stream.concat(
            IntStream.range(0, 2 * SEEDS).mapToObj(seed -> simulated(ranks, seed)),
            Stream.of(threads(ranks)))
        .toList();
  }

  private static Consumer<Program> simulated(int ranks, int seed) {
    return program ->
        Jobs.simulate(ranks, List.of(Algorithms.values()).get(seed % 3), 4096, seed, program);
  }

  private static Consumer<Program> threads(int ranks) {
    return program -> Jobs.onThreads(ranks, Algorithms.AUTO, "auto", program);
  }

  private static Buffer ints(int count) {
    return Buffer.of(new int[count]);
  }

  private static List<Buffer> list(Communicator world, int count) {
    return Stream.generate(() -> ints(count)).limit(world.size()).toList();
  }

  /** As a function written in a language without checked exceptions would. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> int[] sneak(Exception thrown) throws E {
    throw (E) thrown;
  }
}

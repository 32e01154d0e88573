package io.parley.collectives;

import static io.parley.internal.request.Tuning.Algorithms.LONG;
import static io.parley.internal.request.Tuning.Algorithms.SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Program;
import io.parley.internal.request.Tuning.Algorithms;
import io.parley.testkit.internal.Sent;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each algorithm's longest chain of messages, and its busiest rank's bytes in either direction. The
 * formulas are exact for a power of two, and bounds otherwise.
 */
class CostTest {
  private record Cost(String name, Algorithms algorithms, Program program, int hops, long bytes) {}

  @Test
  @Tag("long")
  void treesCostTheSameFormulasOn256Ranks() {
    treesCostWhatTheirFormulasSay(256);
  }

  @Test
  @Tag("long")
  void ringsAndExchangesCostTheSameFormulasOn64Ranks() {
    ringsAndExchangesCostWhatTheirFormulasSay(64);
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 23, 64})
  void treesCostWhatTheirFormulasSay(int p) {
    int floor = 31 - Integer.numberOfLeadingZeros(p);
    int q = 1 << floor;
    int extra = p == q ? 0 : 1;
    int ceil = floor + extra;
    long n = 256;
    long halved = 2 * n * (q - 1) / q + extra * n;
    Program reduce = w -> w.reduce(bytes(n), bytes(n), Op.SUM, 1);
    Program allReduce = w -> w.allReduce(bytes(n), Op.SUM);
    Program scan = w -> w.scan(bytes(n), bytes(n), Op.SUM);
    Program gather = w -> w.gather(bytes(1), bytes(p), 1);
    Program scatter = w -> w.scatter(bytes(p), bytes(1), 1);
    check(
        p,
        new Cost("DisseminationBarrier", SHORT, Communicator::barrier, ceil, 0),
        new Cost("BinomialBroadcast", SHORT, w -> w.broadcast(bytes(n), 1), floor, ceil * n),
        new Cost("BinomialReduce", SHORT, reduce, ceil, ceil * n),
        new Cost("HalvingReduce", LONG, reduce, 2 * floor + extra, halved),
        new Cost("RecursiveDoublingAllReduce", SHORT, allReduce, floor + 2 * extra, ceil * n),
        new Cost("HalvingAllReduce", LONG, allReduce, 2 * floor + 2 * extra, halved),
        new Cost("RecursiveDoublingScan", SHORT, scan, ceil, ceil * n),
        new Cost("ChainScan", LONG, scan, p - 1, n),
        new Cost("BinomialGather", SHORT, gather, floor, p - 1),
        new Cost("LinearGather", LONG, gather, 1, p - 1),
        new Cost("BinomialScatter", SHORT, scatter, floor, p - 1),
        new Cost("LinearScatter", LONG, scatter, 1, p - 1),
        new Cost("BruckAllGather", SHORT, w -> w.allGather(bytes(1), bytes(p)), ceil, p - 1),
        new Cost(
            "BruckAllToAll",
            SHORT,
            w -> w.allToAll(bytes(p), bytes(p)),
            ceil,
            (long) ceil * (p / 2)),
        new Cost(
            "DoublingReduceScatter",
            SHORT,
            w -> w.reduceScatter(bytes(p), bytes(1), Op.SUM),
            floor + 2 * extra,
            (long) ceil * p));
  }

  /** These send p² messages, so more ranks would take too long to simulate. */
  @ParameterizedTest
  @ValueSource(ints = {16, 23})
  void ringsAndExchangesCostWhatTheirFormulasSay(int p) {
    check(
        p,
        new Cost("ScatterRingBroadcast", LONG, w -> w.broadcast(bytes(p), 1), p - 1, 2L * (p - 1)),
        new Cost("RingAllGather", LONG, w -> w.allGather(bytes(1), bytes(p)), p - 1, p - 1),
        new Cost("PairwiseAllToAll", LONG, w -> w.allToAll(bytes(p), bytes(p)), p, p - 1),
        new Cost(
            "ScatteredAllToAll",
            Algorithms.AUTO,
            w -> w.allToAll(bytes(257L * p), bytes(257L * p)),
            1,
            257L * (p - 1)),
        new Cost(
            "PairwiseReduceScatter",
            LONG,
            w -> w.reduceScatter(bytes(p), bytes(1), Op.SUM),
            p - 1,
            p - 1));
  }

  /**
   * Many collectives share a run, since starting ranks costs most. Each one's number is its tag.
   */
  private static void check(int ranks, Cost... costs) {
    for (Algorithms algorithms : Algorithms.values()) {
      List<Cost> batch =
          Arrays.stream(costs).filter(cost -> cost.algorithms == algorithms).toList();
      if (!batch.isEmpty()) {
        List<Sent> messages =
            Jobs.simulate(
                    ranks,
                    algorithms,
                    Jobs.WHOLE,
                    0,
                    world -> {
                      for (Cost cost : batch) {
                        cost.program.run(world);
                      }
                    })
                .messages();
        Map<Integer, List<Sent>> byTag =
            messages.stream().collect(Collectors.groupingBy(message -> message.tag));
        for (int tag = 0; tag < batch.size(); tag++) {
          check(ranks, batch.get(tag), byTag.get(tag));
        }
      }
    }
  }

  private static void check(int ranks, Cost cost, List<Sent> messages) {
    var sent = new long[ranks];
    var received = new long[ranks];
    int hops = 0;
    for (Sent message : messages) {
      sent[message.from] += message.size;
      received[message.to] += message.size;
      hops = Math.max(hops, message.hops);
    }
    long busiest =
        LongStream.concat(Arrays.stream(sent), Arrays.stream(received)).max().orElseThrow();
    boolean exact = Integer.bitCount(ranks) == 1;
    assertThat(hops).as("hops of " + cost.name).isBetween(exact ? cost.hops : 1, cost.hops);
    assertThat(busiest).as("bytes of " + cost.name).isBetween(exact ? cost.bytes : 0, cost.bytes);
  }

  private static Buffer bytes(long count) {
    return Buffer.of(new byte[(int) count]);
  }
}

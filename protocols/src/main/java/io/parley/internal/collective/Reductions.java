package io.parley.internal.collective;

import io.parley.internal.algorithm.BinomialReduce;
import io.parley.internal.algorithm.ChainScan;
import io.parley.internal.algorithm.DoublingReduceScatter;
import io.parley.internal.algorithm.HalvingAllReduce;
import io.parley.internal.algorithm.HalvingReduce;
import io.parley.internal.algorithm.PairwiseReduceScatter;
import io.parley.internal.algorithm.RecursiveDoublingAllReduce;
import io.parley.internal.algorithm.RecursiveDoublingScan;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.util.List;

/**
 * Builds the collectives that combine data. None has been started. In place, both are one layout.
 */
public final class Reductions {
  private final Collectives owner;
  private final AlgorithmTable table;

  public Reductions(Collectives owner) {
    this.owner = owner;
    this.table = owner.table;
  }

  /** {@code into} is empty except at the root. */
  public Collective reduce(Layout data, Layout into, Reduction reduction, int root) {
    boolean isLong = table.isLong(Kind.REDUCE, data.bytes());
    Collective.Planner algorithm =
        isLong
            ? (schedule, part, result) -> HalvingReduce.plan(schedule, part, result, root)
            : (schedule, part, result) -> BinomialReduce.plan(schedule, part, result, root);
    return segmented(Kind.REDUCE, isLong, root, data, into, reduction, algorithm);
  }

  public Collective allReduce(Layout data, Layout into, Reduction reduction) {
    boolean isLong = table.isLong(Kind.ALL_REDUCE, data.bytes());
    Collective.Planner algorithm =
        isLong ? HalvingAllReduce::plan : RecursiveDoublingAllReduce::plan;
    return segmented(Kind.ALL_REDUCE, isLong, 0, data, into, reduction, algorithm);
  }

  public Collective scan(Layout data, Layout into, Reduction reduction, boolean exclusive) {
    Kind kind = exclusive ? Kind.EXCLUSIVE_SCAN : Kind.SCAN;
    boolean isLong = table.isLong(kind, data.bytes());
    int first = exclusive ? 1 : 0;
    Collective.Planner inclusive =
        isLong
            ? (schedule, part, sums) -> ChainScan.plan(schedule, part, sums, first)
            : (schedule, part, sums) -> RecursiveDoublingScan.plan(schedule, part, sums, first);
    Collective.Planner shifted =
        (schedule, part, sums) -> {
          shift(schedule, part, sums);
          if (schedule.rank > 0) {
            inclusive.plan(schedule, sums, sums);
          }
        };
    // An exclusive scan leaves the first rank's result alone.
    Layout result = exclusive && owner.group.rank() == 0 ? Layout.EMPTY : into;
    return segmented(kind, isLong, 0, data, result, reduction, exclusive ? shifted : inclusive);
  }

  /** {@code into} may be this rank's own block. */
  public Collective reduceScatter(
      List<Layout> blocks, Layout into, Reduction reduction, boolean byList) {
    Kind kind = byList ? Kind.REDUCE_SCATTER_LIST : Kind.REDUCE_SCATTER;
    boolean isLong = table.isLong(kind, Blocks.bytes(blocks));
    long size = byList ? Signature.digest(blocks) : into.bytes();
    return new Collective(
        owner,
        Signature.of(kind, isLong, 0, reduction.type(), size, reduction),
        reduction.type(),
        reduction,
        null,
        (schedule, _, _) -> {
          if (isLong) {
            PairwiseReduceScatter.plan(schedule, blocks, into);
          } else {
            DoublingReduceScatter.plan(schedule, blocks, into);
          }
        });
  }

  /** An exclusive scan is an inclusive one of the data moved up one rank. */
  private static void shift(Schedule schedule, Layout data, Layout into) {
    if (schedule.rank + 1 < schedule.size) {
      Layout outgoing = data == into && schedule.rank > 0 ? schedule.scratch(data.bytes()) : data;
      schedule.copy(data, outgoing);
      schedule.send(outgoing, schedule.rank + 1);
    }
    if (schedule.rank > 0) {
      schedule.receive(into, schedule.rank - 1);
    }
    schedule.endRound();
  }

  private Collective segmented(
      Kind kind,
      boolean isLong,
      int root,
      Layout data,
      Layout into,
      Reduction reduction,
      Collective.Planner algorithm) {
    return new Collective(
        owner,
        Signature.of(kind, isLong, root, reduction.type(), data.bytes(), reduction),
        reduction.type(),
        reduction,
        new Collective.Operands(data, into),
        (schedule, terms, results) ->
            schedule.inSegments(
                terms.bytes(),
                schedule.segmentBytes,
                (position, length) -> {
                  Layout part = terms.slice(position, length);
                  algorithm.plan(
                      schedule,
                      part,
                      terms == results ? part : Blocks.part(results, position, length));
                }));
  }
}

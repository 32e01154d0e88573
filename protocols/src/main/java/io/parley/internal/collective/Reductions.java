package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Reduction;
import java.util.List;
import java.util.function.Consumer;

/**
 * Builds the collectives that combine data. None has been started. In place, both are one layout.
 */
public final class Reductions {
  @FunctionalInterface
  private interface Algorithm {
    void plan(Schedule schedule, Layout data, Layout into);
  }

  private final Collectives owner;
  private final AlgorithmTable table;

  public Reductions(Collectives owner) {
    this.owner = owner;
    this.table = owner.table;
  }

  /** {@code into} is empty except at the root. */
  public Collective reduce(Layout data, Layout into, Reduction reduction, int root) {
    boolean isLong = table.isLong(Kind.REDUCE, data.bytes());
    Algorithm algorithm =
        isLong
            ? (schedule, part, result) -> HalvingReduce.plan(schedule, part, result, root)
            : (schedule, part, result) -> BinomialReduce.plan(schedule, part, result, root);
    return segmented(Kind.REDUCE, isLong, root, data, into, reduction, algorithm);
  }

  public Collective allReduce(Layout data, Layout into, Reduction reduction) {
    boolean isLong = table.isLong(Kind.ALL_REDUCE, data.bytes());
    Algorithm algorithm = isLong ? HalvingAllReduce::plan : RecursiveDoublingAllReduce::plan;
    return segmented(Kind.ALL_REDUCE, isLong, 0, data, into, reduction, algorithm);
  }

  public Collective scan(Layout data, Layout into, Reduction reduction, boolean exclusive) {
    Kind kind = exclusive ? Kind.EXCLUSIVE_SCAN : Kind.SCAN;
    boolean isLong = table.isLong(kind, data.bytes());
    int first = exclusive ? 1 : 0;
    Algorithm inclusive =
        isLong
            ? (schedule, part, result) -> ChainScan.plan(schedule, part, result, first)
            : (schedule, part, result) -> RecursiveDoublingScan.plan(schedule, part, result, first);
    Algorithm shifted =
        (schedule, part, result) -> {
          shift(schedule, part, result);
          if (schedule.rank > 0) {
            inclusive.plan(schedule, result, result);
          }
        };
    return segmented(kind, isLong, 0, data, into, reduction, exclusive ? shifted : inclusive);
  }

  /** {@code into} may be this rank's own block. */
  public Collective reduceScatter(
      List<Layout> blocks, Layout into, Reduction reduction, boolean byList) {
    Kind kind = byList ? Kind.REDUCE_SCATTER_LIST : Kind.REDUCE_SCATTER;
    boolean isLong = table.isLong(kind, Blocks.bytes(blocks));
    return collective(
        kind,
        isLong,
        0,
        byList ? Signature.digest(blocks) : into.bytes(),
        reduction,
        schedule -> {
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
      Algorithm algorithm) {
    return collective(
        kind,
        isLong,
        root,
        data.bytes(),
        reduction,
        schedule ->
            schedule.inSegments(
                data.bytes(),
                schedule.segmentBytes,
                (position, length) -> {
                  Layout part = data.slice(position, length);
                  algorithm.plan(
                      schedule, part, data == into ? part : Blocks.part(into, position, length));
                }));
  }

  private Collective collective(
      Kind kind,
      boolean isLong,
      int root,
      long bytes,
      Reduction reduction,
      Consumer<Schedule> planner) {
    ElementType type = reduction.type();
    return new Collective(
        owner,
        kind,
        Signature.of(kind, isLong, root, type, bytes, reduction),
        type,
        reduction,
        planner);
  }
}

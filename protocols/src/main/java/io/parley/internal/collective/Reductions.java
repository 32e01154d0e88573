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
import java.util.function.Consumer;

/**
 * Builds the collectives that combine data. None has been started. In place, both are one layout.
 */
public final class Reductions {
  private final Collectives owner;

  public Reductions(Collectives owner) {
    this.owner = owner;
  }

  /** {@code into} is empty except at the root. */
  public Collective reduce(Layout data, Layout into, Reduction reduction, int root) {
    return uniform(Kind.REDUCE, root, data, into, reduction);
  }

  public Collective allReduce(Layout data, Layout into, Reduction reduction) {
    return uniform(Kind.ALL_REDUCE, 0, data, into, reduction);
  }

  public Collective scan(Layout data, Layout into, Reduction reduction, boolean exclusive) {
    // An exclusive scan leaves the first rank's result alone.
    Layout result = exclusive && owner.group.rank() == 0 ? Layout.EMPTY : into;
    return uniform(exclusive ? Kind.EXCLUSIVE_SCAN : Kind.SCAN, 0, data, result, reduction);
  }

  /** {@code into} may be this rank's own block. */
  public Collective reduceScatter(
      List<Layout> blocks, Layout into, Reduction reduction, boolean byList) {
    Kind kind = byList ? Kind.REDUCE_SCATTER_LIST : Kind.REDUCE_SCATTER;
    boolean isLong = owner.table.isLong(kind, Blocks.bytes(blocks));
    long size = byList ? Signature.digest(blocks) : into.bytes();
    Consumer<Schedule> planner =
        isLong
            ? schedule -> PairwiseReduceScatter.plan(schedule, blocks, into)
            : schedule -> DoublingReduceScatter.plan(schedule, blocks, into);
    return owner.plans.irregular(kind, 0, reduction.type(), size, reduction, isLong, planner);
  }

  private Collective uniform(Kind kind, int root, Layout data, Layout into, Reduction reduction) {
    Plan plan =
        owner.plans.uniform(
            kind, root, reduction.type(), data.bytes(), reduction, Reductions::planInSegments);
    return new Collective(plan, data, into);
  }

  private static void planInSegments(Plan plan, Schedule schedule, Layout data, Layout into) {
    schedule.inSegments(
        data.bytes(),
        schedule.segmentBytes,
        (position, length) -> {
          Layout part = data.slice(position, length);
          Layout result = data == into ? part : Blocks.part(into, position, length);
          planSegment(plan, schedule, part, result);
        });
  }

  private static void planSegment(Plan plan, Schedule schedule, Layout data, Layout into) {
    if (plan.kind == Kind.ALL_REDUCE && plan.isLong) {
      HalvingAllReduce.plan(schedule, data, into);
    } else if (plan.kind == Kind.ALL_REDUCE) {
      RecursiveDoublingAllReduce.plan(schedule, data, into);
    } else if (plan.kind == Kind.REDUCE && plan.isLong) {
      HalvingReduce.plan(schedule, data, into, plan.root);
    } else if (plan.kind == Kind.REDUCE) {
      BinomialReduce.plan(schedule, data, into, plan.root);
    } else if (plan.kind == Kind.SCAN) {
      planScan(plan, schedule, data, into, 0);
    } else {
      shift(schedule, data, into);
      if (schedule.rank > 0) {
        planScan(plan, schedule, into, into, 1);
      }
    }
  }

  private static void planScan(Plan plan, Schedule schedule, Layout data, Layout into, int first) {
    if (plan.isLong) {
      ChainScan.plan(schedule, data, into, first);
    } else {
      RecursiveDoublingScan.plan(schedule, data, into, first);
    }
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
}

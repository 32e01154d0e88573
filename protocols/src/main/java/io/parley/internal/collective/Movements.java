package io.parley.internal.collective;

import io.parley.internal.algorithm.BinomialBroadcast;
import io.parley.internal.algorithm.BinomialGather;
import io.parley.internal.algorithm.BinomialScatter;
import io.parley.internal.algorithm.BruckAllGather;
import io.parley.internal.algorithm.BruckAllToAll;
import io.parley.internal.algorithm.DisseminationBarrier;
import io.parley.internal.algorithm.LinearGather;
import io.parley.internal.algorithm.LinearScatter;
import io.parley.internal.algorithm.PairwiseAllToAll;
import io.parley.internal.algorithm.RingAllGather;
import io.parley.internal.algorithm.ScatterRingBroadcast;
import io.parley.internal.algorithm.ScatteredAllToAll;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

/**
 * Builds the collectives that only move data. None has been started. A layout that a rank does not
 * use, such as a gather's result off the root, is empty.
 */
public final class Movements {
  /** In a signature whose sizes are by pair: none in particular. */
  private static final long NO_SIZE = -1;

  private final Plans plans;
  private final AlgorithmTable table;
  private final Group group;

  public Movements(Collectives owner) {
    this.plans = owner.plans;
    this.table = owner.table;
    this.group = owner.group;
  }

  /** A barrier, under the name of the call that needs it. */
  public Collective barrier(Kind kind) {
    Plan.Planner planner = (_, schedule, _, _) -> DisseminationBarrier.plan(schedule);
    return new Collective(
        plans.uniform(kind, 0, ElementType.BYTE, 0, null, planner), Layout.EMPTY, Layout.EMPTY);
  }

  public Collective broadcast(Layout buffer, ElementType type, int root) {
    Plan.Planner planner =
        (plan, schedule, data, into) ->
            planBroadcast(
                schedule, schedule.rank == plan.root ? data : into, plan.root, plan.isLong);
    Plan plan = plans.uniform(Kind.BROADCAST, root, type, buffer.bytes(), null, planner);
    return root == group.rank()
        ? new Collective(plan, buffer, Layout.EMPTY)
        : new Collective(plan, Layout.EMPTY, buffer);
  }

  /**
   * Broadcasts the size first. Ranks other than the root pass their new array to {@code result}.
   */
  public Collective broadcastBytes(Kind kind, byte[] data, int root, Consumer<byte[]> result) {
    int[] size = {data.length};
    Consumer<Schedule> planner =
        schedule -> {
          BinomialBroadcast.plan(schedule, Layout.of(MemorySegment.ofArray(size)), root);
          schedule.then(
              () -> {
                byte[] bytes = schedule.rank == root ? data : new byte[Math.max(0, size[0])];
                result.accept(bytes);
                planBroadcast(
                    schedule, Layout.of(bytes), root, table.isLong(Kind.BROADCAST, bytes.length));
              });
        };
    boolean isLong = table.isLong(kind, 0);
    return plans.irregular(kind, root, ElementType.BYTE, 0, null, isLong, planner);
  }

  public Collective gather(Layout block, Layout all, ElementType type, int root) {
    Plan.Planner planner =
        (plan, schedule, data, into) -> {
          if (plan.isLong) {
            LinearGather.plan(schedule, data, Blocks.cut(into, schedule.size), plan.root);
          } else {
            BinomialGather.plan(schedule, data, Blocks.cut(into, schedule.size), plan.root);
          }
        };
    return new Collective(
        plans.uniform(Kind.GATHER, root, type, block.bytes(), null, planner), block, all);
  }

  public Collective gather(Layout data, List<Layout> blocks, ElementType type, int root) {
    Consumer<Schedule> planner = schedule -> LinearGather.plan(schedule, data, blocks, root);
    return plans.irregular(Kind.GATHER_LIST, root, type, NO_SIZE, null, true, planner);
  }

  public Collective scatter(Layout all, Layout block, ElementType type, int root) {
    Plan.Planner planner =
        (plan, schedule, data, into) -> {
          if (plan.isLong) {
            LinearScatter.plan(schedule, Blocks.cut(data, schedule.size), into, plan.root);
          } else {
            BinomialScatter.plan(schedule, Blocks.cut(data, schedule.size), into, plan.root);
          }
        };
    return new Collective(
        plans.uniform(Kind.SCATTER, root, type, block.bytes(), null, planner), all, block);
  }

  public Collective scatter(List<Layout> blocks, Layout into, ElementType type, int root) {
    Consumer<Schedule> planner = schedule -> LinearScatter.plan(schedule, blocks, into, root);
    return plans.irregular(Kind.SCATTER_LIST, root, type, NO_SIZE, null, true, planner);
  }

  public Collective allGather(Layout block, Layout all, ElementType type) {
    Plan.Planner planner =
        (plan, schedule, data, into) ->
            planAllGather(schedule, data, Blocks.cut(into, schedule.size), plan.isLong);
    return new Collective(
        plans.uniform(Kind.ALL_GATHER, 0, type, block.bytes(), null, planner), block, all);
  }

  public Collective allGather(Layout data, List<Layout> blocks, ElementType type) {
    boolean ring = table.isLong(Kind.ALL_GATHER_LIST, Blocks.bytes(blocks));
    Consumer<Schedule> planner = schedule -> planAllGather(schedule, data, blocks, ring);
    long digest = Signature.digest(blocks);
    return plans.irregular(Kind.ALL_GATHER_LIST, 0, type, digest, null, ring, planner);
  }

  public Collective allToAll(Layout outgoing, Layout incoming, ElementType type) {
    Plan.Planner planner =
        (plan, schedule, data, into) -> {
          List<Layout> from = Blocks.cut(data, schedule.size);
          List<Layout> to = Blocks.cut(into, schedule.size);
          if (plan.isLong) {
            planDirectAllToAll(plan.owner.table, schedule, from, to);
          } else {
            BruckAllToAll.plan(schedule, from, to);
          }
        };
    long blockBytes = outgoing.bytes() / group.size();
    return new Collective(
        plans.uniform(Kind.ALL_TO_ALL, 0, type, blockBytes, null, planner), outgoing, incoming);
  }

  /** A block of {@code data} may be the same rank's block of {@code into}. */
  public Collective allToAll(List<Layout> data, List<Layout> into, ElementType type) {
    Consumer<Schedule> planner = schedule -> planDirectAllToAll(table, schedule, data, into);
    return plans.irregular(Kind.ALL_TO_ALL_LIST, 0, type, NO_SIZE, null, true, planner);
  }

  /** Gives every rank every rank's row of {@code rows}, which has a few longs for each. */
  Collective shareRows(Kind kind, long[] rows) {
    List<Layout> blocks = Blocks.cut(Layout.of(MemorySegment.ofArray(rows)), group.size());
    Consumer<Schedule> planner = schedule -> BruckAllGather.plan(schedule, blocks);
    return plans.irregular(kind, 0, ElementType.LONG, 0, null, false, planner);
  }

  private static void planBroadcast(Schedule schedule, Layout data, int root, boolean isLong) {
    if (isLong) {
      ScatterRingBroadcast.plan(schedule, data, root);
    } else {
      BinomialBroadcast.plan(schedule, data, root);
    }
  }

  static void planAllGather(Schedule schedule, Layout data, List<Layout> blocks, boolean ring) {
    schedule.copy(data, blocks.get(schedule.rank));
    if (ring) {
      RingAllGather.plan(schedule, blocks, RingAllGather.NOBODY);
    } else {
      BruckAllGather.plan(schedule, blocks);
    }
  }

  static void planDirectAllToAll(
      AlgorithmTable table, Schedule schedule, List<Layout> data, List<Layout> into) {
    if (table.exchangesAtOnce(data, into) && !Blocks.anyCoincide(data, into)) {
      ScatteredAllToAll.plan(schedule, data, into);
    } else {
      PairwiseAllToAll.plan(schedule, data, into);
    }
  }
}

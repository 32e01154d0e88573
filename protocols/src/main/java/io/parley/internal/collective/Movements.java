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

  private static final Collective.Operands NOTHING =
      new Collective.Operands(Layout.EMPTY, Layout.EMPTY);

  private final Collectives owner;
  private final AlgorithmTable table;

  public Movements(Collectives owner) {
    this.owner = owner;
    this.table = owner.table;
  }

  /** A barrier, under the name of the call that needs it. */
  public Collective barrier(Kind kind) {
    return new Collective(
        owner,
        Signature.of(kind, false, 0, ElementType.BYTE, 0, null),
        ElementType.BYTE,
        null,
        NOTHING,
        (schedule, _, _) -> DisseminationBarrier.plan(schedule));
  }

  public Collective broadcast(Layout buffer, ElementType type, int root) {
    boolean isLong = table.isLong(Kind.BROADCAST, buffer.bytes());
    boolean isRoot = root == owner.group.rank();
    return uniform(
        Signature.of(Kind.BROADCAST, isLong, root, type, buffer.bytes(), null),
        type,
        isRoot ? buffer : Layout.EMPTY,
        isRoot ? Layout.EMPTY : buffer,
        (schedule, data, into) -> planBroadcast(schedule, isRoot ? data : into, root));
  }

  /**
   * Broadcasts the size first. Ranks other than the root pass their new array to {@code result}.
   */
  public Collective broadcastBytes(byte[] data, int root, Consumer<byte[]> result) {
    int[] size = {data.length};
    boolean isLong = table.isLong(Kind.BROADCAST_BYTES, 0);
    return irregular(
        Signature.of(Kind.BROADCAST_BYTES, isLong, root, ElementType.BYTE, 0, null),
        ElementType.BYTE,
        schedule -> {
          BinomialBroadcast.plan(schedule, Layout.of(MemorySegment.ofArray(size)), root);
          schedule.then(
              () -> {
                byte[] bytes = schedule.rank == root ? data : new byte[Math.max(0, size[0])];
                result.accept(bytes);
                planBroadcast(schedule, Layout.of(bytes), root);
              });
        });
  }

  public Collective gather(Layout block, Layout all, ElementType type, int root) {
    boolean linear = table.isLong(Kind.GATHER, block.bytes());
    return uniform(
        Signature.of(Kind.GATHER, linear, root, type, block.bytes(), null),
        type,
        block,
        all,
        (schedule, data, into) -> {
          if (linear) {
            LinearGather.plan(schedule, data, cut(into), root);
          } else {
            BinomialGather.plan(schedule, data, cut(into), root);
          }
        });
  }

  public Collective gather(Layout data, List<Layout> blocks, ElementType type, int root) {
    return irregular(
        Signature.of(Kind.GATHER_LIST, true, root, type, NO_SIZE, null),
        type,
        schedule -> LinearGather.plan(schedule, data, blocks, root));
  }

  public Collective scatter(Layout all, Layout block, ElementType type, int root) {
    boolean linear = table.isLong(Kind.SCATTER, block.bytes());
    return uniform(
        Signature.of(Kind.SCATTER, linear, root, type, block.bytes(), null),
        type,
        all,
        block,
        (schedule, data, into) -> {
          if (linear) {
            LinearScatter.plan(schedule, cut(data), into, root);
          } else {
            BinomialScatter.plan(schedule, cut(data), into, root);
          }
        });
  }

  public Collective scatter(List<Layout> blocks, Layout into, ElementType type, int root) {
    return irregular(
        Signature.of(Kind.SCATTER_LIST, true, root, type, NO_SIZE, null),
        type,
        schedule -> LinearScatter.plan(schedule, blocks, into, root));
  }

  public Collective allGather(Layout block, Layout all, ElementType type) {
    boolean ring = table.isLong(Kind.ALL_GATHER, all.bytes());
    return uniform(
        Signature.of(Kind.ALL_GATHER, ring, 0, type, block.bytes(), null),
        type,
        block,
        all,
        (schedule, data, into) -> planAllGather(schedule, data, cut(into), ring));
  }

  public Collective allGather(Layout data, List<Layout> blocks, ElementType type) {
    boolean ring = table.isLong(Kind.ALL_GATHER_LIST, Blocks.bytes(blocks));
    return irregular(
        Signature.of(Kind.ALL_GATHER_LIST, ring, 0, type, Signature.digest(blocks), null),
        type,
        schedule -> planAllGather(schedule, data, blocks, ring));
  }

  public Collective allToAll(Layout outgoing, Layout incoming, ElementType type) {
    long blockBytes = outgoing.bytes() / owner.group.size();
    boolean direct = table.isLong(Kind.ALL_TO_ALL, blockBytes);
    return uniform(
        Signature.of(Kind.ALL_TO_ALL, direct, 0, type, blockBytes, null),
        type,
        outgoing,
        incoming,
        (schedule, data, into) -> {
          if (direct) {
            planDirectAllToAll(schedule, cut(data), cut(into));
          } else {
            BruckAllToAll.plan(schedule, cut(data), cut(into));
          }
        });
  }

  /** A block of {@code data} may be the same rank's block of {@code into}. */
  public Collective allToAll(List<Layout> data, List<Layout> into, ElementType type) {
    return irregular(
        Signature.of(Kind.ALL_TO_ALL_LIST, true, 0, type, NO_SIZE, null),
        type,
        schedule -> planDirectAllToAll(schedule, data, into));
  }

  /** Gives every rank every rank's row of {@code rows}, which has a few longs for each. */
  Collective shareRows(Kind kind, long[] rows) {
    return irregular(
        Signature.of(kind, false, 0, ElementType.LONG, 0, null),
        ElementType.LONG,
        schedule -> BruckAllGather.plan(schedule, cut(Layout.of(MemorySegment.ofArray(rows)))));
  }

  private void planBroadcast(Schedule schedule, Layout data, int root) {
    if (table.isLong(Kind.BROADCAST, data.bytes())) {
      ScatterRingBroadcast.plan(schedule, data, root);
    } else {
      BinomialBroadcast.plan(schedule, data, root);
    }
  }

  private static void planAllGather(
      Schedule schedule, Layout data, List<Layout> blocks, boolean ring) {
    schedule.copy(data, blocks.get(schedule.rank));
    if (ring) {
      RingAllGather.plan(schedule, blocks, RingAllGather.NOBODY);
    } else {
      BruckAllGather.plan(schedule, blocks);
    }
  }

  private void planDirectAllToAll(Schedule schedule, List<Layout> data, List<Layout> into) {
    if (table.exchangesAtOnce(data, into) && !Blocks.anyCoincide(data, into)) {
      ScatteredAllToAll.plan(schedule, data, into);
    } else {
      PairwiseAllToAll.plan(schedule, data, into);
    }
  }

  private List<Layout> cut(Layout whole) {
    return Blocks.cut(whole, owner.group.size());
  }

  /** A call with equal blocks, whose plan may be kept. */
  private Collective uniform(
      Signature signature, ElementType type, Layout data, Layout into, Collective.Planner planner) {
    return new Collective(
        owner, signature, type, null, new Collective.Operands(data, into), planner);
  }

  private Collective irregular(Signature signature, ElementType type, Consumer<Schedule> planner) {
    return new Collective(
        owner, signature, type, null, null, (schedule, _, _) -> planner.accept(schedule));
  }
}

package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;

/** Builds the collectives that only move data. None has been started. */
public final class Movements {
  /** In a signature whose sizes are by pair: none in particular. */
  private static final long NO_SIZE = -1;

  private final Collectives owner;
  private final AlgorithmTable table;

  public Movements(Collectives owner) {
    this.owner = owner;
    this.table = owner.table;
  }

  /** A barrier, under the name of the call that needs it. */
  public Collective barrier(Kind kind) {
    return collective(kind, false, 0, ElementType.BYTE, 0, DisseminationBarrier::plan);
  }

  public Collective broadcast(Layout data, ElementType type, int root) {
    boolean isLong = table.isLong(Kind.BROADCAST, data.bytes());
    return collective(
        Kind.BROADCAST,
        isLong,
        root,
        type,
        data.bytes(),
        schedule -> planBroadcast(schedule, data, root));
  }

  /**
   * Broadcasts the size first. Ranks other than the root pass their new array to {@code result}.
   */
  public Collective broadcastBytes(byte[] data, int root, Consumer<byte[]> result) {
    int[] size = {data.length};
    return collective(
        Kind.BROADCAST_BYTES,
        table.isLong(Kind.BROADCAST_BYTES, 0),
        root,
        ElementType.BYTE,
        0,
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

  /** {@code blocks} is empty except at the root, here and in {@link #scatter}. */
  public Collective gather(
      Layout data, List<Layout> blocks, ElementType type, int root, boolean byList) {
    Kind kind = byList ? Kind.GATHER_LIST : Kind.GATHER;
    boolean linear = byList || table.isLong(kind, data.bytes());
    return collective(
        kind,
        linear,
        root,
        type,
        byList ? NO_SIZE : data.bytes(),
        schedule -> {
          if (linear) {
            LinearGather.plan(schedule, data, blocks, root);
          } else {
            BinomialGather.plan(schedule, data, blocks, root);
          }
        });
  }

  public Collective scatter(
      List<Layout> blocks, Layout into, ElementType type, int root, boolean byList) {
    Kind kind = byList ? Kind.SCATTER_LIST : Kind.SCATTER;
    boolean linear = byList || table.isLong(kind, into.bytes());
    return collective(
        kind,
        linear,
        root,
        type,
        byList ? NO_SIZE : into.bytes(),
        schedule -> {
          if (linear) {
            LinearScatter.plan(schedule, blocks, into, root);
          } else {
            BinomialScatter.plan(schedule, blocks, into, root);
          }
        });
  }

  public Collective allGather(Layout data, List<Layout> blocks, ElementType type, boolean byList) {
    Kind kind = byList ? Kind.ALL_GATHER_LIST : Kind.ALL_GATHER;
    boolean ring = table.isLong(kind, Blocks.bytes(blocks));
    return collective(
        kind,
        ring,
        0,
        type,
        byList ? Signature.digest(blocks) : data.bytes(),
        schedule -> {
          schedule.copy(data, blocks.get(schedule.rank));
          if (ring) {
            RingAllGather.plan(schedule, blocks, RingAllGather.NOBODY);
          } else {
            BruckAllGather.plan(schedule, blocks);
          }
        });
  }

  /** A block of {@code data} may be the same rank's block of {@code into}. */
  public Collective allToAll(
      List<Layout> data, List<Layout> into, ElementType type, boolean byList) {
    Kind kind = byList ? Kind.ALL_TO_ALL_LIST : Kind.ALL_TO_ALL;
    long blockBytes = data.getFirst().bytes();
    boolean direct = byList || table.isLong(kind, blockBytes);
    return collective(
        kind,
        direct,
        0,
        type,
        byList ? NO_SIZE : blockBytes,
        schedule -> {
          if (!direct) {
            BruckAllToAll.plan(schedule, data, into);
          } else if (table.exchangesAtOnce(data, into) && !Blocks.anyCoincide(data, into)) {
            ScatteredAllToAll.plan(schedule, data, into);
          } else {
            PairwiseAllToAll.plan(schedule, data, into);
          }
        });
  }

  /** Gives every rank every rank's row of {@code rows}, which has a few longs for each. */
  Collective shareRows(Kind kind, long[] rows) {
    List<Layout> blocks = Blocks.cut(Layout.of(MemorySegment.ofArray(rows)), owner.group.size());
    return collective(
        kind, false, 0, ElementType.LONG, 0, schedule -> BruckAllGather.plan(schedule, blocks));
  }

  private void planBroadcast(Schedule schedule, Layout data, int root) {
    if (table.isLong(Kind.BROADCAST, data.bytes())) {
      ScatterRingBroadcast.plan(schedule, data, root);
    } else {
      BinomialBroadcast.plan(schedule, data, root);
    }
  }

  private Collective collective(
      Kind kind,
      boolean isLong,
      int root,
      ElementType type,
      long bytes,
      Consumer<Schedule> planner) {
    return new Collective(
        owner, kind, Signature.of(kind, isLong, root, type, bytes, null), type, null, planner);
  }
}

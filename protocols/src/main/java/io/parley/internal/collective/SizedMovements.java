package io.parley.internal.collective;

import io.parley.internal.algorithm.LinearGather;
import io.parley.internal.algorithm.LinearScatter;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Builds the collectives of serialized objects, whose sizes only their senders know. Each moves the
 * sizes and then, by the same pattern, the bytes. It adds to {@code results} a new array for each
 * rank that sends to this one, in rank order. None has been started.
 */
public final class SizedMovements {
  private final Plans plans;
  private final AlgorithmTable table;
  private final Movements movements;
  private final int ranks;

  public SizedMovements(Collectives owner) {
    this.plans = owner.plans;
    this.table = owner.table;
    this.movements = new Movements(owner);
    this.ranks = owner.group.size();
  }

  /** The root's result is its data itself. */
  public Collective broadcast(byte[] data, int root, List<byte[]> results) {
    return movements.broadcastBytes(Kind.BROADCAST_OBJECT, data, root, results::add);
  }

  public Collective gather(byte[] data, int root, boolean atRoot, List<byte[]> results) {
    return sized(
        Kind.GATHER_OBJECTS,
        root,
        List.of(data),
        atRoot ? ranks : 0,
        results,
        (schedule, from, into) -> LinearGather.plan(schedule, from.getFirst(), into, root));
  }

  /** The data is empty off the root. */
  public Collective scatter(List<byte[]> data, int root, List<byte[]> results) {
    return sized(
        Kind.SCATTER_OBJECTS,
        root,
        data,
        1,
        results,
        (schedule, from, into) -> LinearScatter.plan(schedule, from, into.getFirst(), root));
  }

  public Collective allGather(byte[] data, List<byte[]> results) {
    Kind kind = Kind.ALL_GATHER_OBJECTS;
    return sized(
        kind,
        0,
        List.of(data),
        ranks,
        results,
        (schedule, from, into) ->
            Movements.planAllGather(
                schedule, from.getFirst(), into, table.isLong(kind, Blocks.bytes(into))));
  }

  public Collective allToAll(List<byte[]> data, List<byte[]> results) {
    return sized(
        Kind.ALL_TO_ALL_OBJECTS,
        0,
        data,
        ranks,
        results,
        (schedule, from, into) -> Movements.planDirectAllToAll(table, schedule, from, into));
  }

  @FunctionalInterface
  private interface Route {
    void plan(Schedule schedule, List<Layout> from, List<Layout> into);
  }

  private Collective sized(
      Kind kind, int root, List<byte[]> data, int senders, List<byte[]> results, Route route) {
    int[] outgoing = data.stream().mapToInt(bytes -> bytes.length).toArray();
    var incoming = new int[senders];
    Consumer<Schedule> planner =
        schedule -> {
          route.plan(schedule, cellsOf(outgoing), cellsOf(incoming));
          schedule.then(
              () -> {
                Arrays.stream(incoming).forEach(size -> results.add(new byte[Math.max(0, size)]));
                route.plan(schedule, layoutsOf(data), layoutsOf(results));
              });
        };
    return plans.irregular(kind, root, ElementType.BYTE, 0, null, table.isLong(kind, 0), planner);
  }

  private static List<Layout> cellsOf(int[] sizes) {
    return sizes.length == 0
        ? List.of()
        : Blocks.cut(Layout.of(MemorySegment.ofArray(sizes)), sizes.length);
  }

  private static List<Layout> layoutsOf(List<byte[]> arrays) {
    return arrays.stream().map(Layout::of).toList();
  }
}

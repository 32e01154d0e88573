package io.parley;

import static java.util.Objects.requireNonNull;

import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.Kind;
import io.parley.internal.collective.Movements;
import io.parley.internal.collective.Reductions;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.request.Operation;
import io.parley.internal.schedule.Blocks;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Checks the arguments of collectives, and builds their operations. */
final class CollectiveCalls {
  private final Group group;
  private final Movements movements;
  private final Reductions reductions;

  CollectiveCalls(Collectives collectives, Group group) {
    this.group = group;
    this.movements = new Movements(collectives);
    this.reductions = new Reductions(collectives);
  }

  Operation barrier() {
    return movements.barrier(Kind.BARRIER);
  }

  Operation broadcast(Buffer data, int root) {
    return movements.broadcast(isRoot(root) ? data.layout : data.writable(), data.type, root);
  }

  Operation broadcastBytes(byte[] data, int root, Consumer<byte[]> result) {
    return movements.broadcastBytes(
        Kind.BROADCAST_BYTES,
        requireNonNull(data, "data"),
        MessageCalls.checkRank(group, "root", root),
        result);
  }

  Operation reduce(Buffer data, Buffer into, Op op, int root) {
    checkPresent(data, into);
    Layout result = isRoot(root) ? resultOf(data, into) : Layout.EMPTY;
    return reductions.reduce(data.layout, result, op.reductionOf(data), root);
  }

  Operation allReduce(Buffer data, Buffer into, Op op) {
    return reductions.allReduce(data.layout, resultOf(data, into), op.reductionOf(data));
  }

  Operation scan(Buffer data, Buffer into, Op op, boolean exclusive) {
    checkPresent(data, into);
    return reductions.scan(data.layout, resultOf(data, into), op.reductionOf(data), exclusive);
  }

  Operation reduceScatter(Buffer data, Buffer into, Op op) {
    checkPresent(data, into);
    Reduction _ = op.reductionOf(data);
    List<Layout> blocks = Blocks.cut(wholeOf(data, into, "data"), group.size());
    return reduceScatter(blocks, data.type, into, op, false);
  }

  Operation reduceScatter(List<Buffer> data, Buffer into, Op op) {
    checkPresent(data, into);
    for (Buffer block : data) {
      Reduction _ = op.reductionOf(block);
    }
    return reduceScatter(blocksOf(data, into, "data"), typeOf(data, List.of(into)), into, op, true);
  }

  Operation gather(Buffer data, Buffer into, int root) {
    checkPresent(data, into);
    Layout all = isRoot(root) ? gathered(into, data) : Layout.EMPTY;
    return movements.gather(data.layout, all, data.type, root);
  }

  Operation gather(Buffer data, List<Buffer> into, int root) {
    checkPresent(data, into);
    List<Buffer> used = isRoot(root) ? into : List.of();
    List<Layout> blocks = isRoot(root) ? writable(blocksOf(into, data, "result")) : List.of();
    return movements.gather(data.layout, blocks, typeOf(List.of(data), used), root);
  }

  Operation scatter(Buffer data, Buffer into, int root) {
    checkPresent(data, into);
    Layout all = isRoot(root) ? wholeOf(data, into, "data") : Layout.EMPTY;
    return movements.scatter(all, into.writable(), into.type, root);
  }

  Operation scatter(List<Buffer> data, Buffer into, int root) {
    checkPresent(data, into);
    List<Buffer> used = isRoot(root) ? data : List.of();
    List<Layout> blocks = isRoot(root) ? blocksOf(data, into, "data") : List.of();
    return movements.scatter(blocks, into.writable(), typeOf(used, List.of(into)), root);
  }

  Operation allGather(Buffer data, Buffer into) {
    checkPresent(data, into);
    return movements.allGather(data.layout, gathered(into, data), data.type);
  }

  Operation allGather(Buffer data, List<Buffer> into) {
    checkPresent(data, into);
    List<Layout> blocks = writable(blocksOf(into, data, "result"));
    return movements.allGather(data.layout, blocks, typeOf(List.of(data), into));
  }

  Operation allToAll(Buffer data, Buffer into) {
    checkPresent(data, into);
    if (data.count() % group.size() != 0) {
      throw new IllegalArgumentException(
          "the data, %s, does not divide among %s ranks; for unequal counts, pass lists"
              .formatted(data, group.size()));
    }
    return movements.allToAll(data.layout, resultOf(data, into), data.type);
  }

  Operation allToAll(List<Buffer> data, List<Buffer> into) {
    checkPresent(data, into);
    checkOnePerRank(into, "result");
    List<Layout> outgoing = blocksOf(data, into.get(group.rank()), "data");
    List<Layout> incoming = into.stream().map(block -> block.layout).toList();
    Layout written = Buffer.checkWritable(Layout.concat(incoming));
    var notInPlace = new ArrayList<Layout>();
    for (int rank = 0; rank < group.size(); rank++) {
      if (!outgoing.get(rank).coincides(incoming.get(rank))) {
        notInPlace.add(outgoing.get(rank));
      }
    }
    checkApart(Layout.concat(notInPlace), written);
    return movements.allToAll(outgoing, incoming, typeOf(data, into));
  }

  private Operation reduceScatter(
      List<Layout> blocks, ElementType type, Buffer into, Op op, boolean byList) {
    for (Layout block : blocks) {
      Reduction _ = op.reductionOf(type, block.bytes());
    }
    return reductions.reduceScatter(blocks, into.writable(), op.reductionOf(type, 0), byList);
  }

  /** Also at a rank that will not use one of them, so that the mistake shows wherever it is. */
  private static void checkPresent(Object data, Object into) {
    requireNonNull(data, "data");
    requireNonNull(into, "into");
  }

  private boolean isRoot(int root) {
    return MessageCalls.checkRank(group, "root", root) == group.rank();
  }

  private Layout gathered(Buffer all, Buffer own) {
    Layout _ = wholeOf(all, own, "result");
    return all.writable();
  }

  /** Checks a buffer that has a block like {@code own} for each rank. */
  private Layout wholeOf(Buffer all, Buffer own, String role) {
    checkHolds(all, own, group.size(), role);
    // What is found out about the whole buffer is remembered for the next call, unlike its blocks.
    boolean sound =
        own.layout.coincides(all.layout.slice(group.rank() * own.bytes(), own.bytes()))
            ? !all.layout.isReadOnly() && !all.layout.overlapsItself()
            : !own.layout.overlaps(all.layout);
    if (!sound) {
      apartFrom(own, Blocks.cut(all.layout, group.size()));
    }
    return all.layout;
  }

  private List<Layout> blocksOf(List<Buffer> all, Buffer own, String role) {
    checkOnePerRank(all, role);
    checkHolds(all.get(group.rank()), own, 1, role + " for rank " + group.rank());
    return apartFrom(own, all.stream().map(block -> block.layout).toList());
  }

  /** Checks that {@code own} is this rank's block, or no part of it, and no part of any other. */
  private List<Layout> apartFrom(Buffer own, List<Layout> blocks) {
    var others = new ArrayList<Layout>(blocks.size());
    for (int rank = 0; rank < blocks.size(); rank++) {
      if (own.bytes() == 0 || !own.layout.coincides(blocks.get(rank))) {
        others.add(blocks.get(rank));
      } else if (rank != group.rank()) {
        throw new IllegalArgumentException(
            "in place, rank " + group.rank() + " must use its own block, not that of rank " + rank);
      }
    }
    checkApart(own.layout, Layout.concat(others));
    return blocks;
  }

  private void checkOnePerRank(List<Buffer> buffers, String role) {
    if (buffers.size() != group.size()) {
      throw new IllegalArgumentException(
          "the %s has %s buffers, but needs one for each of %s ranks"
              .formatted(role, buffers.size(), group.size()));
    }
  }

  /** In place, this is the data's own layout. */
  private static Layout resultOf(Buffer data, Buffer into) {
    Layout _ = into.writable();
    checkHolds(into, data, 1, "result");
    if (data.bytes() > 0 && data.layout.coincides(into.layout)) {
      return data.writable();
    }
    checkApart(data.layout, into.layout);
    return into.layout;
  }

  private static List<Layout> writable(List<Layout> blocks) {
    Layout _ = Buffer.checkWritable(Layout.concat(blocks));
    return blocks;
  }

  private static void checkApart(Layout data, Layout into) {
    if (data.overlaps(into)) {
      throw new IllegalArgumentException(
          "the data and the result overlap in part; use separate memory, or exactly the same");
    }
  }

  private static void checkHolds(Buffer buffer, Buffer block, int times, String role) {
    if (buffer.bytes() != block.bytes() * times
        || (buffer.bytes() > 0 && buffer.type != block.type)) {
      throw new IllegalArgumentException(
          "the %s is %s, but its buffer holds %s"
              .formatted(role, block.type.describe(block.bytes() * times), buffer));
    }
  }

  /** Empty buffers count as bytes, which match anything. */
  private static ElementType typeOf(List<Buffer> data, List<Buffer> into) {
    List<ElementType> types =
        Stream.concat(data.stream(), into.stream())
            .filter(buffer -> buffer.bytes() > 0)
            .map(buffer -> buffer.type)
            .distinct()
            .toList();
    if (types.size() > 1) {
      throw new IllegalArgumentException(
          "a collective takes one element type, not %s and %s"
              .formatted(types.get(0).plural(), types.get(1).plural()));
    }
    return types.isEmpty() ? ElementType.BYTE : types.getFirst();
  }
}

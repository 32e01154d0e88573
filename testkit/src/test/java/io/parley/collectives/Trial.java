package io.parley.collectives;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Request;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * One rank's part in one collective, checked against a naive reference. All ranks draw the same
 * inputs from the seed; each draws its own layouts, and whether it blocks or works in place.
 */
final class Trial {
  /** What the ranks must agree on. {@code count} is in operands, and for lists is the most. */
  record Spec(Call call, Type type, Rule rule, int count, int root, long seed) {}

  private final Communicator world;
  private final Spec spec;
  private final Arena arena;
  private final int me;
  private final SplittableRandom random;
  private final boolean inPlace;
  private final boolean blocking;
  private final List<Region> regions = new ArrayList<>();
  private Request request;

  Trial(Communicator world, Spec spec, Arena arena) {
    this.world = world;
    this.spec = spec;
    this.arena = arena;
    me = world.rank();
    random = new SplittableRandom(~spec.seed * 31 + me);
    inPlace = random.nextBoolean();
    blocking = random.nextBoolean();
  }

  Trial start() {
    switch (spec.call) {
      case BROADCAST -> broadcast();
      case BROADCAST_BYTES -> broadcastBytes();
      case REDUCE, ALL_REDUCE, SCAN, EXCLUSIVE_SCAN -> reduce();
      case REDUCE_SCATTER, REDUCE_SCATTER_LIST -> reduceScatter();
      case GATHER, GATHER_LIST, ALL_GATHER, ALL_GATHER_LIST -> gather();
      case SCATTER, SCATTER_LIST -> scatter();
      case ALL_TO_ALL, ALL_TO_ALL_LIST -> allToAll();
    }
    return this;
  }

  void await() {
    if (request != null) {
      request.await();
    }
  }

  void verify() {
    await();
    regions.forEach(region -> region.verify(spec + " on " + world + (inPlace ? ", in place" : "")));
  }

  private void broadcast() {
    long[] values = block(spec.root, 0);
    Region data = region(me == spec.root ? values : Region.blank(values.length));
    data.expect(values);
    run(
        () -> world.broadcast(data.buffer, spec.root),
        () -> world.ibroadcast(data.buffer, spec.root));
  }

  private void broadcastBytes() {
    var bytes = new byte[spec.count];
    new SplittableRandom(spec.seed).nextBytes(bytes);
    assertThat(world.broadcastBytes(me == spec.root ? bytes.clone() : new byte[0], spec.root))
        .isEqualTo(bytes);
  }

  private void reduce() {
    long[] values = block(me, 0);
    Region data = region(values);
    Region result = inPlace ? data : region(Region.blank(values.length));
    int ranks =
        switch (spec.call) {
          case SCAN -> me + 1;
          case EXCLUSIVE_SCAN -> me;
          default -> spec.call == Call.REDUCE && me != spec.root ? 0 : world.size();
        };
    if (ranks > 0) {
      result.expect(combined(ranks, 0));
    }
    Buffer in = data.buffer;
    Buffer out = result.buffer;
    Op op = spec.rule.op(spec.type);
    switch (spec.call) {
      case SCAN -> run(() -> world.scan(in, out, op), () -> world.iscan(in, out, op));
      case EXCLUSIVE_SCAN ->
          run(() -> world.exclusiveScan(in, out, op), () -> world.iexclusiveScan(in, out, op));
      case REDUCE ->
          run(
              () -> world.reduce(in, out, op, spec.root),
              () -> world.ireduce(in, out, op, spec.root));
      default -> run(() -> world.allReduce(in, out, op), () -> world.iallReduce(in, out, op));
    }
  }

  private void reduceScatter() {
    var data = new Row(to -> block(me, to));
    Buffer out = result(data, combined(world.size(), me));
    Op op = spec.rule.op(spec.type);
    if (spec.call.byList()) {
      run(
          () -> world.reduceScatter(data.list, out, op),
          () -> world.ireduceScatter(data.list, out, op));
    } else {
      run(
          () -> world.reduceScatter(data.whole(), out, op),
          () -> world.ireduceScatter(data.whole(), out, op));
    }
  }

  private void gather() {
    boolean receives = !spec.call.hasRoot() || me == spec.root;
    long[] mine = block(me, me);
    var all = new Row(from -> inPlace && from == me ? mine : Region.blank(count(from, from)));
    if (receives) {
      all.expect(from -> block(from, from));
    }
    Buffer in = inPlace ? all.list.get(me) : region(mine).buffer;
    List<Buffer> list = receives ? all.list : List.of();
    Buffer whole = receives ? all.whole() : Buffer.empty();
    switch (spec.call) {
      case GATHER ->
          run(() -> world.gather(in, whole, spec.root), () -> world.igather(in, whole, spec.root));
      case GATHER_LIST ->
          run(() -> world.gather(in, list, spec.root), () -> world.igather(in, list, spec.root));
      case ALL_GATHER -> run(() -> world.allGather(in, whole), () -> world.iallGather(in, whole));
      default -> run(() -> world.allGather(in, list), () -> world.iallGather(in, list));
    }
  }

  private void scatter() {
    var data = new Row(to -> me == spec.root ? block(me, to) : Region.blank(count(me, to)));
    Buffer out = result(data, block(spec.root, me));
    if (spec.call.byList()) {
      List<Buffer> in = me == spec.root ? data.list : List.of();
      run(() -> world.scatter(in, out, spec.root), () -> world.iscatter(in, out, spec.root));
    } else {
      Buffer in = me == spec.root ? data.whole() : Buffer.empty();
      run(() -> world.scatter(in, out, spec.root), () -> world.iscatter(in, out, spec.root));
    }
  }

  private void allToAll() {
    var data = new Row(to -> block(me, to));
    boolean symmetric =
        IntStream.range(0, world.size()).allMatch(peer -> count(me, peer) == count(peer, me));
    Row into = inPlace && symmetric ? data : new Row(from -> Region.blank(count(from, me)));
    into.expect(from -> block(from, me));
    if (spec.call.byList()) {
      run(() -> world.allToAll(data.list, into.list), () -> world.iallToAll(data.list, into.list));
    } else {
      run(
          () -> world.allToAll(data.whole(), into.whole()),
          () -> world.iallToAll(data.whole(), into.whole()));
    }
  }

  /** In place, this rank's block of the data. */
  private Buffer result(Row data, long[] expected) {
    if (inPlace) {
      data.expect(me, expected);
      return data.list.get(me);
    }
    Region result = region(Region.blank(expected.length));
    result.expect(expected);
    return result.buffer;
  }

  private void run(Runnable blockingForm, Supplier<Request> nonBlockingForm) {
    if (blocking) {
      blockingForm.run();
    } else {
      request = nonBlockingForm.get();
    }
  }

  private long[] combined(int ranks, int to) {
    long[] result = block(0, to);
    for (int from = 1; from < ranks; from++) {
      result = spec.rule.combine(spec.type, result, block(from, to));
    }
    return result;
  }

  private long[] block(int from, int to) {
    var source = new SplittableRandom(spec.seed + 1000L * from + to);
    var values = new long[count(from, to)];
    Arrays.setAll(values, _ -> spec.rule.draw(spec.type, source));
    return values;
  }

  private int count(int from, int to) {
    if (!spec.call.byList()) {
      return spec.count * spec.rule.width();
    }
    // Half of the all-to-alls are symmetric, so that they can be in place.
    int key =
        spec.call != Call.ALL_TO_ALL_LIST ? to : spec.seed % 2 == 0 ? from + to : 100 * from + to;
    var source = new SplittableRandom(spec.seed - key);
    return source.nextInt(3) == 0 ? 0 : source.nextInt(spec.count + 1) * spec.rule.width();
  }

  private Region region(long[] values) {
    regions.add(new Region(spec.type, values, arena, random));
    return regions.getLast();
  }

  /** A block for each rank, cut from one region. */
  private final class Row {
    final List<Buffer> list = new ArrayList<>();
    private final int[] starts = new int[world.size() + 1];
    private final Region region;

    Row(IntFunction<long[]> contents) {
      List<long[]> blocks = IntStream.range(0, world.size()).mapToObj(contents).toList();
      region = region(blocks.stream().flatMapToLong(Arrays::stream).toArray());
      for (int rank = 0; rank < blocks.size(); rank++) {
        int count = blocks.get(rank).length;
        list.add(
            count == 0 && random.nextBoolean()
                ? Buffer.empty()
                : region.buffer.slice(starts[rank], count));
        starts[rank + 1] = starts[rank] + count;
      }
    }

    Buffer whole() {
      return region.buffer;
    }

    void expect(int rank, long[] values) {
      region.expect(starts[rank], values);
    }

    void expect(IntFunction<long[]> contents) {
      for (int rank = 0; rank < list.size(); rank++) {
        expect(rank, contents.apply(rank));
      }
    }
  }
}

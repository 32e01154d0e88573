package io.parley.collectives;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** The checking program: every collective from every root, several under way at a time. */
public final class Tour {
  private Tour() {}

  /** As a rank of a launched job. */
  public static void main(String[] arguments) throws Exception {
    try (Communicator world = Parley.init()) {
      inEveryMemory(world, 1);
      System.out.println("checked " + sumBits(world, null));
    }
  }

  static void inEveryMemory(Communicator world, long seed) {
    try (Arena plain = Arena.ofShared();
        Arena mapped = world.newArena()) {
      List<Arena> arenas = Arrays.asList(null, plain, mapped);
      run(world, seed, 3000, mapped);
      run(world, seed + 1, 6000, arenas.get(world.rank() % arenas.size()));
    }
  }

  static void run(Communicator world, long seed, int mostOperands, Arena arena) {
    var random = new SplittableRandom(seed);
    var started = new ArrayList<Trial>();
    for (Call call : Call.values()) {
      for (int root = 0; root < (call.hasRoot() ? world.size() : 2); root++) {
        Type type = any(Type.values(), random);
        Rule rule = call.reduces() ? any(Rule.values(), random) : Rule.SUM;
        int count = random.nextInt(1 + (random.nextInt(3) == 0 ? mostOperands / rule.width() : 12));
        var spec =
            new Trial.Spec(
                call,
                type,
                rule.takes(type) ? rule : Rule.TRIANGULAR,
                count,
                root,
                random.nextLong());
        started.add(new Trial(world, spec, arena).start());
        if (random.nextBoolean()) {
          started.reversed().forEach(Trial::verify);
          started.clear();
        }
      }
    }
    started.forEach(Trial::verify);
  }

  /** A hash of every rank's results of sums that depend on the order of addition. */
  static long sumBits(Communicator world, Arena arena) {
    int count = 300 * world.size();
    double[] terms =
        new SplittableRandom(world.rank()).doubles(count, -9, 9).map(StrictMath::exp).toArray();
    MemorySegment memory =
        arena == null
            ? MemorySegment.ofArray(new double[count])
            : arena.allocate(JAVA_DOUBLE, count);
    Buffer data = Buffer.of(memory, JAVA_DOUBLE);
    List<Runnable> sums =
        List.of(
            () -> world.allReduce(data, Op.SUM),
            () -> world.reduce(data, data, Op.SUM, 0),
            () -> world.scan(data, data, Op.SUM),
            () -> world.exclusiveScan(data, data, Op.SUM),
            () -> world.reduceScatter(data, data.slice(300L * world.rank(), 300), Op.SUM));
    long hash = world.rank();
    for (Runnable sum : sums) {
      memory.copyFrom(MemorySegment.ofArray(terms));
      sum.run();
      hash = 31 * hash + Arrays.hashCode(memory.toArray(JAVA_DOUBLE));
    }
    return world.allReduce(hash, Op.SUM);
  }

  private static <T> T any(T[] choices, SplittableRandom random) {
    return choices[random.nextInt(choices.length)];
  }
}

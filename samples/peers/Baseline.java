import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Request;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Locale;

/**
 * mpi_baseline.c, test for test, on Parley. Arguments: heap, native or shared, then message sizes.
 * One difference: two whole passes run first, uncounted, so that the JIT has finished.
 */
public final class Baseline {
  private static final int WARM_UP = 2,
      ROUNDS = 7,
      MAX_WINDOW = 64,
      POOL_BYTES = 64 << 20,
      BLOCK = 64;

  private final Communicator world;
  private final int rank, peer;
  private final MemorySegment out, in;
  private long stamp = 0x3f3f3f3f3f3f3f3fL;

  private Baseline(Communicator world, MemorySegment out, MemorySegment in) {
    this.world = world;
    this.rank = world.rank();
    this.peer = 1 - rank;
    this.out = out.fill((byte) 0x3f);
    this.in = in.fill((byte) 2);
  }

  public static void main(String[] args) throws InterruptedException {
    String memory = args[0];
    int[] sizes = Arrays.stream(args).skip(1).mapToInt(Integer::parseInt).toArray();
    try (Communicator world = Parley.init();
        Arena arena = memory.equals("shared") ? world.newArena() : Arena.ofShared()) {
      var baseline = new Baseline(world, pool(memory, arena), pool(memory, arena));
      for (int pass = 0; pass < 2; pass++) {
        baseline.pass(sizes);
        Thread.sleep(500);
      }
      String rows = baseline.pass(sizes);
      if (world.rank() == 0) System.out.print("test,bytes,value,unit\n" + rows);
    }
  }

  private static MemorySegment pool(String memory, Arena arena) {
    return memory.equals("heap")
        ? MemorySegment.ofArray(new double[POOL_BYTES / 8])
        : arena.allocate(POOL_BYTES, 4096);
  }

  private String pass(int[] sizes) {
    var rows = new StringBuilder();
    for (int bytes : sizes) {
      rows.append(row("allreduce", bytes, seconds(allReduce(bytes)) * 1e6, "us"));
      if (world.size() != 2) continue;
      rows.append(
          row(
              "latency",
              bytes,
              seconds(pingPong(part(out, 0, bytes), part(in, 0, bytes))) / 2 * 1e6,
              "us"));
      rows.append(
          row(
              "bandwidth",
              bytes,
              (double) bytes * window(bytes) / seconds(bandwidth(bytes)) / 1e6,
              "MB/s"));
      rows.append(row("fresh", bytes, seconds(fresh(bytes)) / 2 * 1e6, "us"));
      if (bytes >= BLOCK) {
        rows.append(
            row(
                "strided",
                bytes,
                seconds(pingPong(strided(out, bytes), strided(in, bytes))) / 2 * 1e6,
                "us"));
      }
    }
    return rows.toString();
  }

  private Runnable pingPong(Buffer data, Buffer into) {
    return () -> {
      if (rank == 0) world.send(data, peer, 1);
      world.receive(into, peer, 1);
      if (rank == 1) world.send(data, peer, 1);
    };
  }

  private Runnable bandwidth(int bytes) {
    var buffers = new Buffer[window(bytes)];
    Arrays.setAll(buffers, i -> part(rank == 0 ? out : in, (long) i * bytes, bytes));
    var requests = new Request[buffers.length];
    Buffer nothing = Buffer.of(new byte[0]);
    return () -> {
      for (int i = 0; i < buffers.length; i++) {
        requests[i] =
            rank == 0 ? world.isend(buffers[i], peer, 2) : world.ireceive(buffers[i], peer, 2);
      }
      for (Request request : requests) request.await();
      if (rank == 0) world.receive(nothing, peer, 3);
      else world.send(nothing, peer, 3);
    };
  }

  private Runnable fresh(int bytes) {
    Buffer data = part(out, 0, bytes), into = part(in, 0, bytes);
    return () -> {
      stamp++;
      for (int turn = 0; turn < 2; turn++) {
        if (rank == turn) {
          write(out, bytes / 8, stamp);
          world.send(data, peer, 4);
        } else {
          world.receive(into, peer, 4);
          check(in, bytes / 8, stamp);
        }
      }
    };
  }

  private static void write(MemorySegment memory, int longs, long stamp) {
    for (int i = 0; i < longs; i++) memory.setAtIndex(JAVA_LONG, i, stamp);
  }

  private static void check(MemorySegment memory, int longs, long stamp) {
    long wrong = 0;
    for (int i = 0; i < longs; i++) wrong |= memory.getAtIndex(JAVA_LONG, i) ^ stamp;
    if (wrong != 0) throw new AssertionError("wrong bytes arrived");
  }

  private Runnable allReduce(int bytes) {
    Buffer terms = Buffer.of(out.asSlice(0, bytes), JAVA_DOUBLE),
        sums = Buffer.of(in.asSlice(0, bytes), JAVA_DOUBLE);
    return () -> world.allReduce(terms, sums, Op.SUM);
  }

  /** Seconds per call of step. The warm-up rounds size the timed rounds to about 30 ms each. */
  private double seconds(Runnable step) {
    var rounds = new double[ROUNDS];
    int[] repeats = {4};
    for (int round = -WARM_UP; round < ROUNDS; round++) {
      step.run();
      world.barrier();
      long start = System.nanoTime();
      for (int i = 0; i < repeats[0]; i++) step.run();
      double each = (System.nanoTime() - start) / 1e9 / repeats[0];
      if (round >= 0) rounds[round] = each;
      else repeats[0] = 2 + (int) (0.03 / each);
      world.broadcast(Buffer.of(repeats), 0);
    }
    Arrays.sort(rounds);
    return rounds[ROUNDS / 2];
  }

  private static int window(int bytes) {
    return Math.min(MAX_WINDOW, POOL_BYTES / bytes);
  }

  private static Buffer part(MemorySegment pool, long offset, int bytes) {
    return Buffer.of(pool.asSlice(offset, bytes));
  }

  private static Buffer strided(MemorySegment pool, int bytes) {
    return Buffer.of(pool).strided(0, bytes / BLOCK, BLOCK, 2 * BLOCK);
  }

  private static String row(String test, int bytes, double value, String unit) {
    return String.format(Locale.ROOT, "%s,%d,%.3f,%s\n", test, bytes, value, unit);
  }
}

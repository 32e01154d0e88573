import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Request;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

/**
 * mpi_baseline.c, test for test, on Parley. Arguments: heap, native or shared, then the directory.
 */
public final class Baseline {
  private static final int MAX_WINDOW = 64, POOL_BYTES = 64 << 20, BLOCK = 64, ROW = 17, TRIPS = 64;
  private static final VarHandle WORD = JAVA_LONG.varHandle();

  private final Communicator world;
  private final int rank, ranks, peer;
  private final MemorySegment out, in, line;
  private long stamp = 0x3f3f3f3f3f3f3f3fL, turn;
  private double term;

  private Baseline(Communicator world, MemorySegment out, MemorySegment in, MemorySegment line) {
    this.world = world;
    this.rank = world.rank();
    this.ranks = world.size();
    this.peer = 1 - rank;
    this.out = out.fill((byte) 0x3f);
    this.in = in.fill((byte) 2);
    this.line = line;
  }

  public static void main(String[] args) throws IOException {
    try (Communicator world = Parley.init()) {
      serve(world, args[0], Path.of(args[1]));
    }
  }

  static void serve(Communicator world, String memory, Path directory) throws IOException {
    try (Arena arena = memory.equals("shared") ? world.newArena() : Arena.ofShared();
        var file =
            FileChannel.open(
                directory.resolve("line"), StandardOpenOption.READ, StandardOpenOption.WRITE);
        BufferedReader requests =
            Files.newBufferedReader(directory.resolve("requests." + world.rank()));
        var answers = new PrintStream(directory.resolve("answers").toFile())) {
      MemorySegment line = file.map(FileChannel.MapMode.READ_WRITE, 0, 4096, Arena.global());
      var baseline = new Baseline(world, pool(memory, arena), pool(memory, arena), line);
      for (String request; (request = requests.readLine()) != null; ) {
        String[] words = request.split(" ");
        String answer =
            baseline.batch(
                baseline.step(words[0], Integer.parseInt(words[1])), Integer.parseInt(words[2]));
        if (world.rank() == 0) answers.println(answer);
      }
    }
  }

  private static MemorySegment pool(String memory, Arena arena) {
    return memory.equals("heap")
        ? MemorySegment.ofArray(new double[POOL_BYTES / 8])
        : arena.allocate(POOL_BYTES, 4096);
  }

  private String batch(Runnable step, int steps) {
    for (int i = 0; i <= steps / 4; i++) step.run();
    world.barrier();
    double before = crossing();
    long start = System.nanoTime();
    for (int i = 0; i < steps; i++) step.run();
    world.barrier();
    double each = (System.nanoTime() - start) / 1e9 / steps;
    return each + " " + before + " " + crossing();
  }

  private Runnable step(String test, int bytes) {
    return switch (test) {
      case "latency" -> pingPong(part(out, 0, bytes), part(in, 0, bytes));
      case "bandwidth" -> bandwidth(bytes);
      case "fresh" -> fresh(bytes);
      case "exchange" -> exchange(bytes);
      case "strided" -> pingPong(blocks(out, bytes), blocks(in, bytes));
      case "column" -> pingPong(column(out, bytes), column(in, bytes));
      case "allreduce" -> allReduce(bytes);
      case "alltoall" -> allToAll(bytes);
      case "barrier" -> world::barrier;
      default -> throw new IllegalArgumentException(test);
    };
  }

  private Runnable pingPong(Buffer data, Buffer into) {
    return () -> {
      if (rank == 0) world.send(data, peer, 1);
      world.receive(into, peer, 1);
      if (rank == 1) world.send(data, peer, 1);
    };
  }

  private Runnable bandwidth(int bytes) {
    var buffers = new Buffer[Math.min(MAX_WINDOW, POOL_BYTES / bytes)];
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
      for (int sender = 0; sender < 2; sender++) {
        if (rank == sender) {
          write(out, bytes / 8, stamp);
          world.send(data, peer, 4);
        } else {
          world.receive(into, peer, 4);
          check(in, bytes / 8, stamp);
        }
      }
    };
  }

  private Runnable exchange(int bytes) {
    Buffer data = part(out, 0, bytes), into = part(in, 0, bytes);
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    return () -> {
      writeLines(out, bytes, ++term);
      world.sendReceive(data, next, 5, into, previous, 5);
      checkLines(in, bytes, term);
    };
  }

  private Runnable allReduce(int bytes) {
    Buffer terms = part(out, 0, bytes), sums = part(in, 0, bytes);
    return () -> {
      writeLines(out, bytes, ++term);
      world.allReduce(terms, sums, Op.SUM);
      checkLines(in, bytes, term * ranks);
    };
  }

  private Runnable allToAll(int bytes) {
    Buffer data = part(out, 0, bytes * ranks), into = part(in, 0, bytes * ranks);
    int checked = bytes % BLOCK == 0 ? bytes * ranks : rank == 0 ? 1 : 0;
    return () -> {
      writeLines(out, bytes * ranks, ++term);
      world.allToAll(data, into);
      checkLines(in, checked, term);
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

  private static void writeLines(MemorySegment memory, int bytes, double term) {
    for (int at = 0; at < bytes; at += BLOCK) memory.set(JAVA_DOUBLE, at, term);
  }

  private static void checkLines(MemorySegment memory, int bytes, double expected) {
    for (int at = 0; at < bytes; at += BLOCK) {
      if (memory.get(JAVA_DOUBLE, at) != expected) throw new AssertionError("wrong values arrived");
    }
  }

  /** How long a cache line now takes from one rank's core to the other's, in ns. */
  private double crossing() {
    double best = 1e9;
    for (int group = 0; ranks == 2 && group < 4; group++) {
      long start = System.nanoTime();
      for (int trip = 0; trip < TRIPS; trip++, turn += 2) pass(turn + rank);
      best = Math.min(best, (System.nanoTime() - start) / 2.0 / TRIPS);
    }
    return ranks == 2 ? best : 0;
  }

  private void pass(long mine) {
    for (int spins = 0; (long) WORD.getAcquire(line, 0L) != mine; spins++) {
      if (spins > 10_000) Thread.yield();
    }
    WORD.setRelease(line, 0L, mine + 1);
  }

  private static Buffer part(MemorySegment pool, long offset, int bytes) {
    return Buffer.of(pool.asSlice(offset, bytes), JAVA_DOUBLE);
  }

  private static Buffer blocks(MemorySegment pool, int bytes) {
    return Buffer.of(pool, JAVA_DOUBLE).strided(0, bytes / BLOCK, BLOCK / 8, 2 * BLOCK / 8);
  }

  private static Buffer column(MemorySegment pool, int bytes) {
    return Buffer.of(pool, JAVA_DOUBLE).strided(0, bytes / 8, 1, ROW);
  }
}

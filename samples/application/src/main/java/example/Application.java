package example;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;

/** Runs one program on threads, and then on the nodes of a cluster. */
public final class Application {
  /** Too many to send eagerly, or through Artery. */
  static final int ELEMENTS = 1_000_000;

  private Application() {}

  public static void main(String[] args) throws Exception {
    IO.println("threads: " + sumOnThreads(4));
    IO.println("cluster: " + TwoNodes.run(world -> sum(world, ELEMENTS)));
  }

  static long sumOnThreads(int ranks) {
    var result = new AtomicLong();
    Parley.run(ranks, world -> result.set(sum(world, ELEMENTS)));
    return result.get();
  }

  /** Each rank contributes so many copies of its rank plus one, and learns the sum of all. */
  static long sum(Communicator world, int elements) {
    var values = new long[elements];
    Arrays.fill(values, world.rank() + 1);
    world.allReduce(Buffer.of(values), Op.SUM);
    return Arrays.stream(values).sum();
  }
}

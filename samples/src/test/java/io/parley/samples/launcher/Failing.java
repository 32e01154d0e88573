package io.parley.samples.launcher;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Window;
import org.jspecify.annotations.Nullable;

/** Rank 1 meets the trouble that the argument names, with something left open. */
final class Failing {
  private record Ballast(@Nullable Ballast next, Object weight) {}

  private static volatile @Nullable Ballast ballast;

  private Failing() {}

  static void main(String[] args) throws Exception {
    try (Communicator world = Parley.init()) {
      world.barrier();
      switch (args[0]) {
        case "window" -> throwInWindow(world);
        case "heap" -> fillHeap(world);
        default -> endWithSendInFlight(world, args[0]);
      }
    }
  }

  private static void throwInWindow(Communicator world) {
    try (Window window = world.expose(Buffer.of(new long[1]))) {
      if (world.rank() == 1) {
        throw new IllegalStateException("the real cause");
      }
      window.lock(0);
      while (window.fetchAndAdd(0, 0, 0) == 0) {
        Thread.onSpinWait();
      }
    }
  }

  private static void endWithSendInFlight(Communicator world, String how) throws Exception {
    long[] data = {world.rank()};
    if (world.rank() == 1) {
      var _ = world.isendSync(Buffer.of(data), 0, 0);
      if (how.equals("throw")) {
        throw new IllegalStateException("the real cause");
      }
      System.exit(Integer.parseInt(how));
    } else if (how.equals("0")) {
      Thread.sleep(1200);
      world.receive(Buffer.of(data), 1, 0);
      System.out.println("received " + data[0]);
    } else {
      world.receive(Buffer.empty(), 1, 1);
    }
  }

  /** Meanwhile another thread waits for a message, and that message comes. */
  private static void fillHeap(Communicator world) throws Exception {
    long[] data = {7};
    if (world.rank() == 1) {
      data[0] = 0;
      Thread receiver = Thread.ofPlatform().start(() -> world.receive(Buffer.of(data), 0, 0));
      Thread.sleep(100);
      try {
        while (true) {
          ballast = new Ballast(ballast, new long[64]);
        }
      } catch (OutOfMemoryError _) {
        Thread.sleep(1500);
        ballast = null;
      }
      receiver.join();
    } else {
      Thread.sleep(1000);
      world.send(Buffer.of(data), 1, 0);
    }
    long sum = world.allReduce(data[0], Op.SUM);
    if (world.rank() == 0) {
      System.out.println("sum " + sum);
    }
  }
}

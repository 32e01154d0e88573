package io.parley.samples.launcher;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;

/** Every rank prints the job's directory; then rank 1 does as told while the rest wait for it. */
final class Misbehaving {
  private Misbehaving() {}

  static void main(String[] args) throws Exception {
    try (Communicator world = Parley.init()) {
      world.barrier();
      if (world.rank() == 1 && args[0].equals("hang")) {
        new ProcessBuilder("sleep", "600").start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> sleep(600_000)));
      }
      System.out.println(System.getProperty("parley.job-directory"));
      world.barrier();
      if (world.rank() != 1) {
        world.receive(Buffer.of(new int[1]), 1, 0);
        return;
      }
      switch (args[0]) {
        case "throw" -> throw new IllegalStateException("the real cause");
        case "halt" -> Runtime.getRuntime().halt(7);
        case "leave" -> {}
        case "hang" -> sleep(600_000);
        default -> throw new IllegalArgumentException(args[0]);
      }
    } catch (IllegalStateException cause) {
      sleep(500); // With the world closed, so that the ranks that waited for this one exit first.
      throw cause;
    }
  }

  private static void sleep(long millis) {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}

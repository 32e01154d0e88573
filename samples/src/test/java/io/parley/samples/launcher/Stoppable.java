package io.parley.samples.launcher;

import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import java.util.concurrent.locks.LockSupport;

/** Prints its pid when it is ready. Its shutdown hook is slow, and communicates. */
final class Stoppable {
  private Stoppable() {}

  static void main(String[] args) throws Exception {
    Communicator world = Parley.init();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  LockSupport.parkNanos(3_000_000_000L);
                  IO.println("saved by " + world.allReduce(1, Op.SUM));
                }));
    world.barrier();
    IO.println(ProcessHandle.current().pid());
    Thread.sleep(120_000);
  }
}

package io.parley.samples.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.PeerFailedException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.concurrent.ForkJoinPool;
import java.util.function.IntConsumer;

/** Programs that would show it if ranks shared what processes do not. */
final class AsThreads {
  private static int calls;

  private AsThreads() {}

  static void main(String[] args) throws Exception {
    Communicator world = Parley.init();
    switch (args[0]) {
      case "apart" -> apart(world);
      case "exit" -> {
        if (world.rank() == 1) {
          IntConsumer exit = System::exit;
          exit.accept(7);
        }
        try {
          world.receive(Buffer.empty(), 1, 0);
        } catch (PeerFailedException _) {
          IO.println("outlived rank 1");
        }
      }
      case "deadlock" -> {
        // A thread of a rank that is not involved must not hide it.
        if (world.rank() == 2) {
          Thread.sleep(60_000);
        }
        world.receive(Buffer.empty(), 1 - world.rank(), 7);
      }
      default -> throw new IllegalArgumentException(args[0]);
    }
  }

  private static void apart(Communicator world) throws IOException {
    calls++;
    world.barrier();
    PrintStream real = System.out;
    var captured = new ByteArrayOutputStream();
    System.setOut(new PrintStream(captured, true, UTF_8));
    IO.print("mine");
    world.barrier();
    System.setOut(real);
    System.out.print("calls " + calls);
    world.barrier();
    IO.println(
        ", "
            + captured.toString(UTF_8)
            + ", input "
            + IO.readln()
            + ", rank "
            + Integer.getInteger("parley.rank"));
    ForkJoinPool.commonPool().submit(() -> System.err.println("pooled")).join();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () ->
                    IO.println(
                        "pids "
                            + (world.allReduce(ProcessHandle.current().pid(), Op.MAX)
                                - world.allReduce(ProcessHandle.current().pid(), Op.MIN)))));
    if (world.rank() == 0) {
      System.out.flush();
      System.exit(0);
    }
  }
}

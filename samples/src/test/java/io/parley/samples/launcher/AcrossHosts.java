package io.parley.samples.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.Request;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Programs for several hosts. A test lets one go on by making a file in its directory. */
final class AcrossHosts {
  static final int RING_BYTES = 32 << 20;

  private AcrossHosts() {}

  static void main(String[] args) throws Exception {
    try (Communicator world = Parley.init()) {
      switch (args[0]) {
        case "describe" -> describe(world, List.of(args).subList(1, args.length));
        case "gibibyte" -> {
          passRound(world, "udp");
          say(world, pass(world, 1 << 30, world.rank() == 0, world.rank() == 1));
        }
        case "partitions" -> {
          passRound(world, "tcp");
          waitInVain(world);
        }
        default -> throw new IllegalArgumentException(args[0]);
      }
    }
  }

  /** In ASCII, so that the output's encoding plays no part. */
  static String encode(List<String> texts) {
    return texts.stream().map(text -> URLEncoder.encode(text, UTF_8)).toList().toString();
  }

  private static void describe(Communicator world, List<String> arguments)
      throws IOException, InterruptedException {
    say(world, "arguments " + encode(arguments));
    say(world, "input " + encode(List.of(new String(System.in.readAllBytes(), UTF_8))));
    try (Communicator host = world.splitByHost()) {
      String name = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
      say(world, "is " + host.rank() + " of " + host.size() + " on " + name);
    }
    say(world, pass(world, RING_BYTES, true, true));
    if (world.rank() == 0) {
      // It ends the file in which the agent tells its ranks of the job.
      byte[] site = Files.readAllBytes(Path.of(System.getProperty("parley.job-directory"), "site"));
      IO.println("secret " + new String(site, site.length - 32, 32, UTF_8));
    }
    Thread.sleep(Long.MAX_VALUE);
  }

  /** Connects, and then passes a message round once the network is cut. */
  private static void passRound(Communicator world, String signal) throws InterruptedException {
    pass(world, Long.BYTES, true, true);
    world.barrier();
    say(world, "ready");
    awaitFile(signal + "-cut");
    String verdict = pass(world, 1 << 20, true, true);
    say(world, verdict + ", sum " + world.allReduce(1L, Op.SUM));
    awaitFile(signal + "-next");
  }

  /** The last rank is cut off from the others. */
  private static void waitInVain(Communicator world) {
    int last = world.size() - 1;
    int peer = world.rank() == last ? 0 : last;
    List<Request> requests =
        List.of(
            world.ireceive(Buffer.of(new long[1]), peer, 1),
            world.isendSync(Buffer.of(new long[1]), peer, 2),
            world.ibarrier());
    for (Request request : requests) {
      try {
        request.await();
        say(world, "succeeded");
      } catch (PeerFailedException failure) {
        say(world, "lost " + failure.rank() + ": " + failure.getMessage());
      }
    }
  }

  /** Sends to the next rank, and receives from the one before. No two elements are alike. */
  private static String pass(Communicator world, int bytes, boolean sends, boolean receives) {
    int next = (world.rank() + 1) % world.size();
    int previous = (world.rank() + world.size() - 1) % world.size();
    var out = new long[sends ? bytes / Long.BYTES : 0];
    var in = new long[receives ? bytes / Long.BYTES : 0];
    Arrays.setAll(out, i -> element(world.rank(), i));
    world.sendReceive(
        Buffer.of(out),
        sends ? next : Communicator.NO_PEER,
        0,
        Buffer.of(in),
        receives ? previous : Communicator.NO_PEER,
        0);
    boolean intact = IntStream.range(0, in.length).allMatch(i -> in[i] == element(previous, i));
    return "got " + (long) in.length * Long.BYTES + (intact ? " intact" : " damaged");
  }

  private static long element(int rank, int index) {
    return (((long) rank << 32) + index + 1) * 0x9e3779b97f4a7c15L;
  }

  private static void awaitFile(String name) throws InterruptedException {
    while (!Files.exists(Path.of(name))) {
      Thread.sleep(20);
    }
  }

  private static void say(Communicator world, String text) {
    IO.println(world.rank() + " " + text);
  }
}

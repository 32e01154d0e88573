import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** What {@code soft-roce} runs in its guest. Each argument is how a message must travel. */
final class Verbs {
  private static final int WORDS = 128 * 1024;

  /** An emulated device may take longer to prove its route than the first message waits. */
  private static final int ROUNDS = 30;

  private Verbs() {}

  public static void main(String[] ways) {
    System.setProperty("parley.remote-memory", "libfabric");
    System.setProperty("parley.libfabric.provider", "verbs");
    System.setProperty("parley.peer-timeout", "10m");
    for (String way : ways) {
      boolean fallback = way.equals("stream");
      System.setProperty("parley.rendezvous", fallback ? "get" : way);
      Parley.run(2, world -> check(world, fallback ? "bytes.streamed" : "bytes." + way));
    }
  }

  private static void check(Communicator world, String counter) throws InterruptedException {
    try (Arena arena = world.newArena()) {
      MemorySegment words = arena.allocate(JAVA_LONG, WORDS);
      for (int round = 1; round <= ROUNDS; round++) {
        long before = world.counters().get(counter);
        pass(world, words, round);
        if (world.counters().get(counter) - before == words.byteSize()) {
          System.out.println("rank " + world.rank() + ": " + counter + " in round " + round);
          return;
        }
        Thread.sleep(1000);
      }
      throw new AssertionError("no " + counter + ": " + world.counters());
    }
  }

  private static void pass(Communicator world, MemorySegment words, long round) {
    if (world.rank() == 0) {
      for (int i = 0; i < WORDS; i++) {
        words.setAtIndex(JAVA_LONG, i, round * i);
      }
      world.send(Buffer.of(words, JAVA_LONG), 1, 0);
      return;
    }
    world.receive(Buffer.of(words, JAVA_LONG), 0, 0);
    for (int i = 0; i < WORDS; i++) {
      if (words.getAtIndex(JAVA_LONG, i) != round * i) {
        throw new AssertionError("word " + i + " is wrong");
      }
    }
  }
}

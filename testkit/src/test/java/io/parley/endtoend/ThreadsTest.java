package io.parley.endtoend;

import static io.parley.Communicator.ANY_TAG;
import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Window;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Several threads of one rank. */
class ThreadsTest {
  private static final int MESSAGES = 10_000;

  @OnEveryVariant
  void threadsExchangeInOrderWhileAnotherIsBlocked(Job job) {
    int threads = 8;
    job.run(
        2,
        world -> {
          int peer = 1 - world.rank();
          var blocked =
              CompletableFuture.supplyAsync(
                  () -> receiveInt(world, peer, threads), task -> new Thread(task).start());
          inThreads(
              threads,
              tag -> {
                int[] got = new int[MESSAGES];
                for (int batch = 0; batch < MESSAGES; batch += 100) {
                  for (int i = batch; i < batch + 100; i++) {
                    sendInt(world, tag * MESSAGES + i, peer, tag);
                  }
                  for (int i = batch; i < batch + 100; i++) {
                    world.receive(Buffer.of(got).slice(i, 1), peer, tag);
                  }
                }
                assertThat(got)
                    .isEqualTo(IntStream.range(tag * MESSAGES, (tag + 1) * MESSAGES).toArray());
              });
          assertThat(blocked).isNotDone();
          world.barrier();
          sendInt(world, 42, peer, threads);
          assertThat(blocked.get()).isEqualTo(42);
        });
  }

  @OnEveryVariant
  void matchedProbesGiveEachMessageToOneThread(Job job) {
    job.run(
        world -> IntStream.range(0, MESSAGES).forEach(i -> sendInt(world, i, 1, i % 3)),
        world -> {
          var all = new ConcurrentLinkedQueue<Integer>();
          inThreads(
              4,
              _ -> {
                for (int i = 0; i < MESSAGES / 4; i++) {
                  int[] got = {-1};
                  world.awaitMessage(0, ANY_TAG).ireceive(Buffer.of(got)).await();
                  all.add(got[0]);
                }
              });
          assertThat(all.stream().sorted().toList())
              .isEqualTo(IntStream.range(0, MESSAGES).boxed().toList());
        });
  }

  @OnEveryVariant
  void collectivesAndSplitsOnDifferentCommunicatorsDoNotMix(Job job) {
    job.run(
        3,
        world -> {
          List<Communicator> parents = Stream.generate(world::duplicate).limit(4).toList();
          inThreads(
              parents.size(),
              thread -> {
                for (int i = 0; i < 30; i++) {
                  long mark = 1000L * thread + i;
                  try (Communicator parent = parents.get(thread).duplicate();
                      Communicator part = requireNonNull(parent.split(world.rank() % 2, 0))) {
                    assertThat(parents.get(thread).allReduce(mark, Op.SUM)).isEqualTo(3 * mark);
                    assertThat(part.allReduce(mark, Op.SUM))
                        .isEqualTo(world.rank() == 1 ? mark : 2 * mark);
                  }
                }
              });
          parents.forEach(Communicator::close);
        });
  }

  @OnEveryVariant
  void threadsShareAWindow(Job job) {
    job.run(
        2,
        world -> {
          long[] slot = {0};
          try (Window window = world.expose(Buffer.of(slot))) {
            window.fence();
            inThreads(4, _ -> IntStream.range(0, 100).forEach(_ -> window.fetchAndAdd(1, 0, 0)));
          }
          assertThat(slot).containsExactly(world.rank() == 0 ? 800 : 0);
        });
  }

  /** The first failure interrupts the rest. */
  private static void inThreads(int threads, IntConsumer work) throws Exception {
    try (ExecutorService pool = Executors.newFixedThreadPool(threads)) {
      var ended = new ExecutorCompletionService<Integer>(pool);
      try {
        for (int thread : IntStream.range(0, threads).toArray()) {
          var _ = ended.submit(() -> work.accept(thread), thread);
        }
        for (int i = 0; i < threads; i++) {
          ended.take().get();
        }
      } finally {
        pool.shutdownNow();
      }
    }
  }
}

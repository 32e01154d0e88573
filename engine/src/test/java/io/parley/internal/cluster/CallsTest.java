package io.parley.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;

/** Calls and their answers, over a carrier that loses, repeats and reorders. */
class CallsTest {
  private static final NodeId CALLER = new NodeId(new Address("pekko", "test", "127.0.0.1", 1), 1);
  private static final NodeId CALLEE = new NodeId(new Address("pekko", "test", "127.0.0.1", 2), 2);
  private static final long TICK_NS = Rosters.TICK_NS;

  private final List<Control> carried = new ArrayList<>();
  private final List<Runnable> work = new ArrayList<>();
  private final List<Integer> done = new ArrayList<>();

  @Test
  void eachCallIsCarriedOutOnceAndInItsLanesOrder() {
    for (int seed = 0; seed < 300; seed++) {
      Stream.of(carried, work, done).forEach(List::clear);
      var random = new Random(seed);
      var calls = new Calls(CALLER, Duration.ofDays(1), (_, message) -> carried.add(message));
      var answers =
          new Answers(
              CALLEE,
              (_, request) -> {
                done.add((int) request.head());
                return request;
              },
              (_, message) -> carried.add(message),
              work::add);
      var results = new ArrayList<CompletableFuture<ByteString>>();
      while (results.size() < 30 || !results.stream().allMatch(Future::isDone)) {
        int action = random.nextInt(40);
        if (action < 3 && results.size() < 30) {
          results.add(new CompletableFuture<>());
          int number = results.size() - 1;
          calls.start(
              new Calls.Request(
                  CALLEE.address(), number % 3, ByteString.fromInts(number), results.getLast()));
        } else if (action == 3) {
          calls.tick(TICK_NS, _ -> null);
        } else if (action < 10 && !work.isEmpty()) {
          work.remove(random.nextInt(work.size())).run();
        } else if (!carried.isEmpty()) {
          int index = random.nextInt(carried.size());
          Control message = action < 14 ? carried.get(index) : carried.remove(index);
          if (action < 32) {
            deliver(message, calls, answers);
          }
        }
      }
      assertThat(done).as("seed " + seed).hasSize(30).doesNotHaveDuplicates();
      for (int number = 0; number < 30; number++) {
        int lane = number % 3;
        assertThat(done.stream().filter(other -> other % 3 == lane).toList()).isSorted();
        assertThat(results.get(number)).isCompletedWithValue(ByteString.fromInts(number));
      }
    }
  }

  @Test
  void aNodeThatNeverAnswersFailsItsCallsByName() {
    var calls = new Calls(CALLER, Duration.ofSeconds(1), (_, _) -> {});
    var answer = new CompletableFuture<ByteString>();
    calls.start(new Calls.Request(CALLEE.address(), "lane", ByteString.emptyByteString(), answer));
    IntStream.range(0, 5).forEach(_ -> calls.tick(TICK_NS, _ -> null));
    assertThat(answer.exceptionNow())
        .hasMessageContainingAll(CALLEE.toString(), "parley.peer-timeout");
  }

  private static void deliver(Control message, Calls calls, Answers answers) {
    switch (message) {
      case Control.Call call -> answers.receive(call);
      case Control.Working working -> calls.hear(CALLEE, working.id(), null);
      case Control.Reply reply ->
          calls.hear(CALLEE, reply.id(), call -> call.complete(reply.answer()));
      default -> throw new AssertionError(message);
    }
  }
}

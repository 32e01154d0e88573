package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.failureOf;
import static io.parley.embedded.Nodes.get;
import static io.parley.embedded.Nodes.next;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Parley;
import io.parley.ParleyException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.apache.pekko.Done;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.javadsl.AskPattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TellTest {
  @SuppressWarnings("ArrayRecordComponent")
  record Blob(int number, byte[] data) implements Nodes.Cbor {}

  record Question(int bytes, ActorRef<Blob> replyTo) implements Nodes.Cbor {}

  record Unbound(int number) implements Serializable {}

  record Unreadable(int number) implements Nodes.Cbor {
    Unreadable {
      if (Thread.currentThread().isVirtual()) {
        throw new IllegalArgumentException("not at the receiver");
      }
    }
  }

  private static Nodes nodes;
  private static Parley sender;

  private final BlockingQueue<Object> mailbox = new LinkedBlockingQueue<>();
  private final ActorRef<Object> actor =
      Nodes.remoteActor(nodes.at(1), nodes.at(0), Object.class, mailbox);

  /** The receiver's application never calls {@code Parley.get}. */
  @BeforeAll
  static void start() throws Exception {
    nodes = new Nodes(2, "parley.tell { under-way = 4MiB, max-message = 20MiB }");
    sender = nodes.parley(0);
  }

  @AfterAll
  static void stop() throws Exception {
    nodes.close();
  }

  @Test
  void messagesOfAnySizeArriveWholeAndInCallOrder() throws Exception {
    var random = new Random(1);
    int[] sizes =
        IntStream.range(0, 300)
            .map(i -> i == 7 ? 12 << 20 : random.nextInt(1 << random.nextInt(20)))
            .toArray();
    var stages = new ArrayList<CompletionStage<Done>>();
    for (int i = 0; i < sizes.length; i++) {
      stages.add(sender.tell(actor, new Blob(i, bytes(sizes[i]))));
    }
    Nodes.all(stages);
    for (int i = 0; i < sizes.length; i++) {
      var blob = (Blob) next(mailbox);
      assertThat(blob.number()).isEqualTo(i);
      assertThat(Arrays.mismatch(blob.data(), bytes(sizes[i]))).isEqualTo(-1);
    }
    assertThat(mailbox).isEmpty();
  }

  @Test
  void anAskIsAnsweredUnlessItHasTimedOut() throws Exception {
    var questions = new LinkedBlockingQueue<Question>();
    ActorRef<Question> oracle =
        Nodes.remoteActor(nodes.at(0), nodes.at(1), Question.class, questions);
    CompletionStage<Blob> answer = ask(oracle, Duration.ofSeconds(20));
    get(sender.tell(next(questions).replyTo(), new Blob(1, bytes(1 << 20))));
    assertThat(get(answer).data()).isEqualTo(bytes(1 << 20));

    failureOf(ask(oracle, Duration.ofMillis(50))).isInstanceOf(TimeoutException.class);
    ActorRef<Blob> late = next(questions).replyTo();
    failureOf(sender.tell(late, new Blob(2, bytes(1 << 20))))
        .isInstanceOf(ParleyException.class)
        .hasMessageContaining("an ask that has timed out");
  }

  @Test
  void aLocalActorGetsTheObjectItself() throws Exception {
    var message = new Unbound(1);
    get(sender.tell(Nodes.actor(nodes.at(0), Object.class, mailbox), message));
    assertThat(next(mailbox)).isSameAs(message);
  }

  @Test
  void aBadMessageFailsItsOwnStageAlone() throws Exception {
    var first = sender.tell(actor, new Blob(1, bytes(100_000)));
    var unbound = sender.tell(actor, new Unbound(2));
    var unknown = sender.tell(actor, new Object());
    var large = sender.tell(actor, new Blob(3, new byte[20 << 20]));
    var unreadable = sender.tell(actor, new Unreadable(4));
    get(sender.tell(actor, new Blob(5, bytes(10))));
    get(first);
    failureOf(unbound)
        .isInstanceOf(ParleyException.class)
        .hasMessageContainingAll("Unbound", "serialization-bindings", "Java serialization is off");
    failureOf(unknown).hasMessageContainingAll("java.lang.Object", "serialization-bindings");
    failureOf(large).hasMessageContaining("parley.tell.max-message");
    failureOf(unreadable).hasMessageContainingAll(Nodes.nameOf(nodes.at(1)), "not at the receiver");
    assertThat(List.of(next(mailbox), next(mailbox)))
        .map(blob -> ((Blob) blob).number())
        .containsExactly(1, 5);
  }

  private static CompletionStage<Blob> ask(ActorRef<Question> oracle, Duration limit) {
    return AskPattern.ask(
        oracle, replyTo -> new Question(1, replyTo), limit, nodes.at(1).scheduler());
  }
}

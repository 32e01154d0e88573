package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.failureOf;
import static io.parley.embedded.Nodes.get;
import static io.parley.embedded.Nodes.nameOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.DeadlineException;
import io.parley.Message;
import io.parley.Op;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.Subscription;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Props;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(40)
class GroupTest {
  private static Nodes nodes;

  @BeforeAll
  static void start() throws Exception {
    nodes = new Nodes(3, "");
  }

  @AfterAll
  static void stop() throws Exception {
    nodes.close();
  }

  @Test
  void nodesThatNameNoRankGetTheOthers() throws Exception {
    var group =
        Nodes.all(
            List.of(
                nodes.parley(0).join("mixed", 3),
                nodes.parley(1).join("mixed", 3, 0),
                nodes.parley(2).join("mixed", 3)));
    assertThat(group.get(1).rank()).isZero();
    assertThat(group).extracting(Communicator::rank).containsExactlyInAnyOrder(0, 1, 2);
    assertThat(get(nodes.parley(0).join("alone", 1)).allReduce(7L, Op.SUM)).isEqualTo(7);
  }

  @Test
  void contradictionsSayWhoHasCome() {
    assertBothRefused(
        nodes.parley(0).join("size", 2), nodes.parley(1).join("size", 3), "disagree on its size");
    assertBothRefused(
        nodes.parley(0).join("rank", 2, 1),
        nodes.parley(1).join("rank", 2, 1),
        "rank 1 is claimed twice");
  }

  @Test
  void tooFewSayWhoHasCome() throws Exception {
    ActorSystem<Void> hasty = nodes.add("parley.join-timeout = 1500ms");
    // Calls that wait for Parley to start go on in no fixed order.
    get(Parley.get(hasty).join("first", 1)).close();
    CompletionStage<?> _ = nodes.parley(0).join("few", 3);
    var join = Parley.get(hasty).join("few", 3);
    failureOf(Parley.get(hasty).join("few", 3)).hasMessageContaining("joining it already");
    failureOf(join)
        .isInstanceOf(DeadlineException.class)
        .hasMessageContainingAll(
            "\"few\"", "parley.join-timeout", "2 came", nameOf(hasty), nameOf(nodes.at(0)));
  }

  @Test
  void badArgumentsAreRefusedAtOnce() {
    Parley parley = nodes.parley(0);
    assertThatThrownBy(() -> parley.join("", 2)).hasMessageContaining("1 to 64 characters");
    assertThatThrownBy(() -> parley.join("g", 0)).hasMessageContaining("1 to 512 members");
    assertThatThrownBy(() -> parley.join("g", 2, 2)).hasMessageContaining("from 0 to 1");
  }

  @Test
  void generationsOfOneNameDoNotMix() throws Exception {
    var generations = new ArrayList<List<Communicator>>();
    for (int i = 0; i < 10; i++) {
      generations.add(
          Nodes.all(
              List.of(
                  nodes.parley(0).join("again", 2, i % 2),
                  nodes.parley(1).join("again", 2, 1 - i % 2))));
      generations.get(i).get(0).send(Buffer.of(new int[] {i}), 1 - i % 2, 0);
    }
    for (int i = 9; i >= 0; i--) {
      var number = new int[1];
      generations.get(i).get(1).receive(Buffer.of(number), i % 2, 0);
      assertThat(number).containsExactly(i);
    }
  }

  @Test
  void splitDuplicateAndBroadcastNeedNoBlocking() throws Exception {
    List<Communicator> group = nodes.group(3);
    var copies = Nodes.all(group.stream().map(Communicator::iduplicate).toList());
    var parts =
        Nodes.all(
            copies.stream()
                .map(
                    copy -> copy.isplit(copy.rank() == 1 ? Communicator.NO_COLOR : 5, -copy.rank()))
                .toList());
    assertThat(parts.get(1)).isNull();
    assertThat(parts.get(0)).hasToString("rank 1 of 2");
    byte[] data = bytes(300_000);
    assertThat(
            Nodes.all(
                List.of(
                    parts.get(0).ibroadcastBytes(new byte[0], 0),
                    parts.get(2).ibroadcastBytes(data, 0))))
        .allSatisfy(copy -> assertThat(copy).isEqualTo(data));
  }

  @Test
  void closingFailsThePeersWaitsButNotWhatWasSent() throws Exception {
    List<Communicator> group = nodes.group(3);
    var waits =
        List.of(
            group.get(0).ireceive(Buffer.empty(), 1, 0),
            group.get(0).isend(Buffer.of(bytes(1 << 20)), 1, 0),
            group.get(0).ibarrier(),
            group.get(2).ibarrier());
    byte[] parting = bytes(1 << 20);
    Request sent = group.get(1).isend(Buffer.of(parting), 2, 9);
    group.get(1).close();
    for (Request wait : waits) {
      failureOf(wait.toCompletionStage())
          .isInstanceOf(PeerFailedException.class)
          .hasMessageContaining("rank 1");
    }
    var into = new byte[parting.length];
    get(group.get(2).ireceive(Buffer.of(into), 1, 9).toCompletionStage());
    get(sent.toCompletionStage());
    assertThat(into).isEqualTo(parting);
  }

  @Test
  void aSubscriptionWaitsForItsActor() throws Exception {
    List<Communicator> pair = nodes.group(2);
    var mailbox = new LinkedBlockingQueue<Object>();
    Subscription subscription = subscribe(pair.get(1), mailbox);
    var sends =
        IntStream.range(0, 64)
            .mapToObj(tag -> pair.get(0).isend(Buffer.of(bytes(60_000)), 1, tag))
            .toList();
    for (int tag = 0; tag < sends.size(); tag++) {
      var message = (Message) Nodes.next(mailbox);
      if (tag == 0) {
        assertThat(mailbox.poll(200, TimeUnit.MILLISECONDS)).isNull();
        assertThat(sends.getLast().isDone()).isFalse();
      }
      var into = new byte[60_000];
      assertThat(message.ireceive(Buffer.of(into)).await().tag()).isEqualTo(tag);
      assertThat(into).isEqualTo(bytes(60_000));
    }
    subscription.close();
    pair.get(0).send(Buffer.empty(), 1, 99);
    assertThat(get(pair.get(1).nextMessage(0, 99)).status().tag()).isEqualTo(99);
    assertThat(mailbox).isEmpty();
  }

  @Test
  void aSubscriptionWhoseActorHasStoppedTakesNoMoreMessages() throws Exception {
    List<Communicator> pair = nodes.group(2);
    ActorRef<Object> actor =
        nodes
            .at(1)
            .systemActorOf(
                Behaviors.receiveMessage(_ -> Behaviors.stopped()), "brief", Props.empty());
    Subscription _ = pair.get(1).subscribe(0, 5, actor, (message, _) -> message);
    long open = pair.get(1).counters().get("requests.open");
    actor.tell("stop");
    while (pair.get(1).counters().get("requests.open") == open) {
      Thread.sleep(5);
    }
    pair.get(0).send(Buffer.empty(), 1, 5);
    assertThat(get(pair.get(1).nextMessage(0, 5)).status().tag()).isEqualTo(5);
  }

  @Test
  void aSubscriptionEndsWithOneFailure() throws Exception {
    List<Communicator> pair = nodes.group(2);
    var mailbox = new LinkedBlockingQueue<Object>();
    Subscription _ = subscribe(pair.get(1), mailbox);
    pair.get(0).send(Buffer.empty(), 1, 0);
    pair.get(0).close();
    ((Message) Nodes.next(mailbox)).ireceive(Buffer.empty()).await();
    assertThat(Nodes.next(mailbox)).isInstanceOf(PeerFailedException.class);

    pair = nodes.group(2);
    Subscription _ = subscribe(pair.get(1), mailbox);
    pair.get(1).close();
    assertThat((Throwable) Nodes.next(mailbox)).hasMessageContaining("closed");
    assertThat(mailbox.poll(100, TimeUnit.MILLISECONDS)).isNull();
  }

  private static Subscription subscribe(Communicator second, BlockingQueue<Object> mailbox) {
    return second.subscribe(
        0,
        Communicator.ANY_TAG,
        Nodes.actor(nodes.at(1), Object.class, mailbox),
        (message, failure) -> message != null ? message : failure);
  }

  private static void assertBothRefused(
      CompletionStage<?> one, CompletionStage<?> other, String why) {
    for (CompletionStage<?> join : List.of(one, other)) {
      failureOf(join)
          .isInstanceOf(ParleyException.class)
          .hasMessageContainingAll(why, nameOf(nodes.at(0)), nameOf(nodes.at(1)));
    }
  }
}

package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Offer;
import io.parley.Parley;
import io.parley.ParleyException;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.stream.AbruptStageTerminationException;
import org.apache.pekko.stream.AbruptTerminationException;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/** Fetches, tells and streams between two nodes, in a seeded mix. Each checks its own bytes. */
final class Load {
  @SuppressWarnings("ArrayRecordComponent")
  record Numbered(int number, byte[] data) implements Nodes.Cbor {}

  private final ActorSystem<?> from;
  private final ActorSystem<?> to;
  private final BlockingQueue<Numbered> mailbox = new LinkedBlockingQueue<>();
  private final ActorRef<Numbered> actor;
  private final Set<Integer> delivered = ConcurrentHashMap.newKeySet();
  private int told;

  Load(ActorSystem<?> from, ActorSystem<?> to) {
    this.from = from;
    this.to = to;
    this.actor = Nodes.remoteActor(to, from, Numbered.class, mailbox);
  }

  /**
   * Completes with whether it succeeded, and fails only on wrong bytes or a failure of another
   * kind.
   */
  CompletionStage<Boolean> start(int kind, int size) {
    byte[] data = bytes(size);
    Parley owner = Parley.get(from);
    Parley reader = Parley.get(to);
    CompletionStage<?> transfer =
        switch (kind % 3) {
          case 0 -> {
            Offer offer = owner.offer(Buffer.of(data));
            yield reader
                .fetchBytes(offer.ref())
                .whenComplete((_, _) -> offer.close())
                .thenAccept(got -> check(got.toArray()));
          }
          case 1 -> {
            int number = told++;
            yield owner
                .tell(actor, new Numbered(number, data))
                .thenRun(() -> delivered.add(number));
          }
          default ->
              reader
                  .source(owner.offer(Source.repeat(ByteString.fromArray(data)).take(3)))
                  .runWith(Sink.seq(), to)
                  .thenAccept(
                      elements ->
                          assertThat(elements).hasSize(3).allSatisfy(got -> check(got.toArray())));
        };
    return transfer.handle(
        (_, failure) -> {
          if (failure != null) {
            assertThat(failure.getCause())
                .isInstanceOfAny(
                    ParleyException.class,
                    AbruptTerminationException.class,
                    AbruptStageTerminationException.class);
          }
          return failure == null;
        });
  }

  /** Every tell that succeeded has arrived, none twice, and all in order. */
  void checkMailbox() throws Exception {
    until(
        "they have arrived",
        () -> mailbox.stream().map(Numbered::number).toList().containsAll(delivered));
    assertThat(mailbox.stream().map(Numbered::number).toList()).isSorted().doesNotHaveDuplicates();
    mailbox.forEach(message -> check(message.data()));
  }

  private static void check(byte[] data) {
    assertThat(Arrays.mismatch(data, bytes(data.length))).isEqualTo(-1);
  }
}

package io.parley.samples.bulk;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Offer;
import io.parley.Parley;
import io.parley.samples.nodes.Wire;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** Runs one round: sends a payload again and again, each time the receiver has a slot free. */
final class Sender {
  static final int RANK = 0;

  enum Carrier {
    /** Sends within a group, to receives that the other actor has posted. */
    MESSAGES("Parley, messages"),
    /** An offer, whose reference and acknowledgement go through Artery. */
    FETCH("Parley, fetch"),
    /** The whole payload as an actor message, which is serialized and read again. */
    TELL("Parley, tell"),
    ARTERY("Artery");

    final String label;

    Carrier(String label) {
      this.label = label;
    }
  }

  /** {@code window} is how many of Artery's chunks may be unacknowledged. */
  record Tuning(int slots, int chunkBytes, int window) {}

  record Result(long beganNs, long endedNs, long bytes) {
    double mibPerSecond() {
      return bytes / (double) (1 << 20) / ((endedNs - beganNs) / 1e9);
    }
  }

  sealed interface Command {}

  record Ready(
      ActorRef<Receiver.Command> references,
      ActorRef<Receiver.Command> chunks,
      ActorRef<Pinger.Ping> echo)
      implements Command, Wire {}

  record Round(
      Carrier carrier,
      Communicator pair,
      MemorySegment payload,
      long checksum,
      Duration length,
      CompletableFuture<Result> result)
      implements Command {}

  record Fetched(int slot) implements Command, Wire {}

  private record Sent(int slot, boolean last) implements Command {}

  record Acknowledged(int slot, int upTo) implements Command, Wire {}

  record Verified() implements Command, Wire {}

  record Failed(String cause) implements Command, Wire {}

  private final ActorContext<Command> context;
  private final Parley parley;
  private final Tuning tuning;
  private final Round round;
  private final ActorRef<Receiver.Command> receiver;
  private final int payloadBytes;
  private final Offer[] offers;
  private final Queue<Receiver.Chunk> unsent = new ArrayDeque<>();
  private final long beganNs = System.nanoTime();
  private long endedNs;
  private int unacknowledged;
  private int delivered;
  private int idleSlots;

  private Sender(
      ActorContext<Command> context, Parley parley, Tuning tuning, Ready peer, Round round) {
    this.context = context;
    this.parley = parley;
    this.tuning = tuning;
    this.round = round;
    this.receiver = round.carrier() == Carrier.ARTERY ? peer.chunks() : peer.references();
    this.payloadBytes = (int) round.payload().byteSize();
    this.offers = new Offer[tuning.slots()];
  }

  /** Completes {@code ready} when the receiver has called, and takes rounds from then on. */
  static Behavior<Command> create(Parley parley, Tuning tuning, CompletableFuture<Ready> ready) {
    return Behaviors.receive(Command.class)
        .onMessage(
            Ready.class,
            peer -> {
              ready.complete(peer);
              return idle(parley, tuning, peer);
            })
        .build();
  }

  private static Behavior<Command> idle(Parley parley, Tuning tuning, Ready peer) {
    return Behaviors.setup(
        context ->
            Behaviors.receive(Command.class)
                .onMessage(
                    Round.class,
                    round ->
                        new Sender(context, parley, tuning, peer, round)
                            .begin(idle(parley, tuning, peer)))
                .build());
  }

  private Behavior<Command> begin(Behavior<Command> afterwards) {
    if (round.carrier() == Carrier.MESSAGES) {
      receiver.tell(new Receiver.Listen());
    }
    for (int slot = 0; slot < tuning.slots(); slot++) {
      send(slot);
    }
    return Behaviors.receiveMessage(
        command -> {
          handle(command);
          return round.result().isDone() ? afterwards : Behaviors.same();
        });
  }

  private void handle(Command command) {
    switch (command) {
      case Fetched(int slot) -> {
        offers[slot].close();
        onDelivered(slot);
      }
      case Sent(int slot, boolean last) -> {
        if (last) {
          onIdle();
        } else {
          onDelivered(slot);
        }
      }
      case Acknowledged(int slot, int upTo) -> {
        unacknowledged--;
        fillWindow();
        if (upTo == payloadBytes) {
          onDelivered(slot);
        }
      }
      case Verified _ ->
          round.result().complete(new Result(beganNs, endedNs, (long) delivered * payloadBytes));
      case Failed(String cause) ->
          round.result().completeExceptionally(new IllegalStateException(cause));
      case Ready _, Round _ -> throw new IllegalStateException("a round is under way");
    }
  }

  private void send(int slot) {
    switch (round.carrier()) {
      case MESSAGES -> sendMessage(slot, round.payload());
      case FETCH -> {
        offers[slot] = parley.offer(Buffer.of(round.payload()));
        receiver.tell(new Receiver.Fetch(slot, offers[slot].ref()));
      }
      case TELL ->
          context.pipeToSelf(
              parley.tell(receiver, new Receiver.Whole(round.payload())),
              (_, failure) ->
                  failure == null
                      ? new Sent(slot, false)
                      : new Failed(String.valueOf(failure.getMessage())));
      case ARTERY -> sendChunks(slot);
    }
  }

  /** It ends only once the receiver has posted the slot, so it needs no acknowledgement. */
  private void sendMessage(int slot, MemorySegment data) {
    context.pipeToSelf(
        round.pair().isendSync(Buffer.of(data), Receiver.RANK, slot).toCompletionStage(),
        (_, failure) ->
            failure == null
                ? new Sent(slot, data.byteSize() == 0)
                : new Failed(String.valueOf(failure.getMessage())));
  }

  private void sendChunks(int slot) {
    for (int offset = 0; offset < payloadBytes; offset += tuning.chunkBytes()) {
      int bytes = Math.min(tuning.chunkBytes(), payloadBytes - offset);
      unsent.add(new Receiver.Chunk(slot, offset, round.payload().asSlice(offset, bytes)));
    }
    fillWindow();
  }

  private void fillWindow() {
    for (; unacknowledged < tuning.window() && !unsent.isEmpty(); unacknowledged++) {
      receiver.tell(unsent.remove());
    }
  }

  private void onDelivered(int slot) {
    delivered++;
    if (System.nanoTime() - beganNs < round.length().toNanos()) {
      send(slot);
    } else if (round.carrier() == Carrier.MESSAGES) {
      // Stops the clock only when the receiving actor has had the slot's last payload.
      sendMessage(slot, MemorySegment.NULL);
    } else {
      onIdle();
    }
  }

  private void onIdle() {
    if (++idleSlots == tuning.slots()) {
      endedNs = System.nanoTime();
      receiver.tell(new Receiver.Verify(payloadBytes, round.checksum()));
    }
  }
}

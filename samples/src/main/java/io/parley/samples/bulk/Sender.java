package io.parley.samples.bulk;

import io.parley.Buffer;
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
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** Runs one round: sends a payload again and again, each time the receiver has a slot free. */
final class Sender {
  enum Carrier {
    PARLEY,
    ARTERY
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
      MemorySegment payload,
      long checksum,
      Duration length,
      CompletableFuture<Result> result)
      implements Command {}

  record Fetched(int slot) implements Command, Wire {}

  record Acknowledged(int slot, int upTo) implements Command, Wire {}

  record Verified() implements Command, Wire {}

  record Failed(String cause) implements Command, Wire {}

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
  private int sent;
  private int delivered;

  private Sender(Parley parley, Tuning tuning, Ready peer, Round round) {
    this.parley = parley;
    this.tuning = tuning;
    this.round = round;
    this.receiver = round.carrier() == Carrier.PARLEY ? peer.references() : peer.chunks();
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
    return Behaviors.receive(Command.class)
        .onMessage(
            Round.class,
            round -> new Sender(parley, tuning, peer, round).begin(idle(parley, tuning, peer)))
        .build();
  }

  private Behavior<Command> begin(Behavior<Command> afterwards) {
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
    sent++;
    if (round.carrier() == Carrier.PARLEY) {
      offers[slot] = parley.offer(Buffer.of(round.payload()));
      receiver.tell(new Receiver.Fetch(slot, offers[slot].ref()));
      return;
    }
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
    endedNs = System.nanoTime();
    if (endedNs - beganNs < round.length().toNanos()) {
      send(slot);
    } else if (delivered == sent) {
      receiver.tell(new Receiver.Verify(payloadBytes, round.checksum()));
    }
  }
}

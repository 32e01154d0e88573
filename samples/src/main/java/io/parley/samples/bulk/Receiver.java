package io.parley.samples.bulk;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.samples.nodes.Node;
import io.parley.samples.nodes.Wire;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/** Puts payloads into its slots, one for each that may be in flight, and acknowledges them. */
public final class Receiver {
  static final int RANK = 1;

  sealed interface Command {}

  /** Receives messages into each slot, until an empty one comes for it. */
  record Listen() implements Command, Wire {}

  private record Arrived(int slot, long bytes) implements Command {}

  record Fetch(int slot, BulkRef payload) implements Command, Wire {}

  record Chunk(int slot, int offset, MemorySegment data) implements Command {}

  record Whole(MemorySegment data) implements Command {}

  /** Compares the slots with what was sent, and wipes them for the next round. */
  record Verify(int bytes, long checksum) implements Command, Wire {}

  /** The outcome of work done off the actor. */
  private record Answer(Sender.Command reply) implements Command {}

  private final ActorContext<Command> context;
  private final ActorRef<Sender.Command> sender;
  private final Parley parley;
  private final Communicator pair;
  private final List<MemorySegment> slots;

  /** The last payload that came as a message, and so brought its own memory. */
  private @Nullable MemorySegment told;

  private Receiver(
      ActorContext<Command> context,
      ActorRef<Sender.Command> sender,
      Communicator pair,
      List<MemorySegment> slots) {
    this.context = context;
    this.pair = pair;
    this.sender = sender;
    this.parley = Parley.get(context.getSystem());
    this.slots = slots;
  }

  /** Takes the sender's reference, the kind of memory and the number of slots. */
  public static void main(String[] args) throws IOException {
    Memory memory = Memory.valueOf(args[1]);
    Node.<Sender.Command>runChild(
        Bulk.CONFIGURATION,
        args[0],
        (node, sender) -> {
          Communicator pair =
              Parley.get(node.system()).join(Bulk.GROUP, 2, RANK).toCompletableFuture().join();
          List<MemorySegment> slots =
              Stream.generate(() -> memory.allocate(Parley.get(node.system()), Bulk.MAX_BYTES))
                  .limit(Integer.parseInt(args[2]))
                  .toList();
          Behavior<Command> receiver =
              Behaviors.setup(
                  context ->
                      Behaviors.receiveMessage(new Receiver(context, sender, pair, slots)::handle));
          // Artery picks its channel by the actor's path, so there are two. They take turns.
          sender.tell(
              new Sender.Ready(
                  node.spawn(receiver, "references"),
                  node.spawn(receiver, "chunks"),
                  node.spawn(Pinger.echo(), "echo")));
        });
  }

  private Behavior<Command> handle(Command command) {
    switch (command) {
      case Listen _ -> IntStream.range(0, slots.size()).forEach(this::post);
      case Arrived(int slot, long bytes) -> {
        if (bytes > 0) {
          post(slot);
        }
      }
      case Fetch(int slot, BulkRef payload) ->
          context.pipeToSelf(
              parley.fetch(payload, Buffer.of(slots.get(slot))),
              (_, failure) -> answer(new Sender.Fetched(slot), failure));
      case Chunk(int slot, int offset, MemorySegment data) -> {
        MemorySegment.copy(data, JAVA_BYTE, 0, slots.get(slot), JAVA_BYTE, offset, data.byteSize());
        sender.tell(new Sender.Acknowledged(slot, offset + (int) data.byteSize()));
        ChunkSerializer.recycle(data);
      }
      case Whole(MemorySegment data) -> told = data;
      case Verify expected -> {
        List<MemorySegment> filled = told == null ? slots : List.of(told);
        told = null;
        context.pipeToSelf(
            CompletableFuture.runAsync(
                () -> verify(expected, filled),
                context.getSystem().dispatchers().lookup(DispatcherSelector.blocking())),
            (_, failure) -> answer(new Sender.Verified(), failure));
      }
      case Answer(Sender.Command reply) -> sender.tell(reply);
    }
    return Behaviors.same();
  }

  private void post(int slot) {
    context.pipeToSelf(
        pair.ireceive(Buffer.of(slots.get(slot)), Sender.RANK, slot).toCompletionStage(),
        (status, failure) -> failure == null ? new Arrived(slot, status.bytes()) : failed(failure));
  }

  private static void verify(Verify expected, List<MemorySegment> filled) {
    for (MemorySegment slot : filled) {
      MemorySegment payload = slot.asSlice(0, expected.bytes());
      if (Memory.checksum(payload) != expected.checksum()) {
        throw new IllegalStateException("a payload arrived with other bytes than were sent");
      }
      payload.fill((byte) 0);
    }
  }

  private static Answer answer(Sender.Command success, @Nullable Throwable failure) {
    return failure == null ? new Answer(success) : failed(failure);
  }

  private static Answer failed(Throwable failure) {
    return new Answer(new Sender.Failed(String.valueOf(failure.getMessage())));
  }
}

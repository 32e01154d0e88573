package example;

import io.parley.BulkRef;
import io.parley.Parley;
import io.parley.StreamRef;
import java.nio.file.Path;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.apache.pekko.cluster.sharding.typed.javadsl.EntityTypeKey;
import org.apache.pekko.stream.javadsl.FileIO;
import org.apache.pekko.util.ByteString;

/** A sharded entity whose commands and replies are far too large for Artery. */
final class Document {
  static final EntityTypeKey<Command> TYPE = EntityTypeKey.create(Command.class, "Document");

  /** {@code application.conf} binds it to Jackson's CBOR. */
  interface Cbor {}

  sealed interface Command extends Cbor {}

  /** Sharding carries the command, so its bytes go by reference. */
  record Store(BulkRef content, ActorRef<Outcome> replyTo) implements Command {}

  record Load(ActorRef<Content> replyTo) implements Command {}

  record Save(BulkRef file, String target, ActorRef<Outcome> replyTo) implements Command {}

  record Upload(StreamRef content, String target, ActorRef<Outcome> replyTo) implements Command {}

  record MeasureHeap(ActorRef<Long> replyTo) implements Command {}

  private record Fetched(ByteString content, ActorRef<Outcome> replyTo) implements Command {}

  private record Ended(String problem, ActorRef<Outcome> replyTo) implements Command {}

  record Content(byte[] bytes) implements Cbor {}

  /** The problem is empty if all went well. */
  record Outcome(String problem) implements Cbor {}

  private final ActorContext<Command> context;
  private final Parley parley;
  private byte[] content = {};

  private Document(ActorContext<Command> context) {
    this.context = context;
    this.parley = Parley.get(context.getSystem());
  }

  static Behavior<Command> create() {
    return Behaviors.setup(context -> Behaviors.receiveMessage(new Document(context)::handle));
  }

  static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  private Behavior<Command> handle(Command command) {
    switch (command) {
      case Store(var ref, var replyTo) ->
          context.pipeToSelf(
              parley.fetchBytes(ref),
              (bytes, failure) ->
                  failure == null
                      ? new Fetched(bytes, replyTo)
                      : new Ended(failure.toString(), replyTo));
      case Fetched(var bytes, var replyTo) -> {
        content = bytes.toArrayUnsafe();
        replyTo.tell(new Outcome(""));
      }
      case Load(var replyTo) -> parley.tell(replyTo, new Content(content));
      case Save(var ref, var target, var replyTo) ->
          report(parley.fetch(ref, Path.of(target)), replyTo);
      case Upload(var ref, var target, var replyTo) ->
          report(
              parley.source(ref).runWith(FileIO.toPath(Path.of(target)), context.getSystem()),
              replyTo);
      case Ended(var problem, var replyTo) -> replyTo.tell(new Outcome(problem));
      case MeasureHeap(var replyTo) -> replyTo.tell(usedHeap());
    }
    return Behaviors.same();
  }

  private void report(CompletionStage<?> work, ActorRef<Outcome> replyTo) {
    context.pipeToSelf(
        work, (_, failure) -> new Ended(failure == null ? "" : failure.toString(), replyTo));
  }
}

package io.parley;

import io.parley.internal.engine.Endpoint;
import io.parley.internal.layout.ElementType;
import io.parley.internal.protocol.Probe;
import java.util.ArrayList;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * One end of a stream, as messages. Elements are bytes. Each end sends exactly one last message, of
 * chars: empty if all is well, and otherwise the failure. Nothing is left over once both are read.
 */
record StreamEnd(
    Endpoint endpoint,
    MessageCalls outgoing,
    MessageCalls incoming,
    int rank,
    int tag,
    BooleanSupplier closed,
    Readers readers) {
  /** Lets one reader at a time use a rank and tag, until it has read its writer's last message. */
  static final class Readers {
    private record Key(int rank, int tag) {}

    private final Map<Key, CompletableFuture<Void>> latest = new ConcurrentHashMap<>();
  }

  /** An element, or else the last message. */
  record Item(@Nullable ByteString element, @Nullable ParleyException failure) {}

  CompletionStage<Status> send(ByteString element) {
    var parts = new ArrayList<Buffer>();
    element.getByteBuffers().forEach(part -> parts.add(Buffer.of(part)));
    return send(parts.size() == 1 ? parts.getFirst() : Buffer.concat(parts.toArray(Buffer[]::new)));
  }

  /** Null if all is well. */
  CompletionStage<Status> sendLast(@Nullable Throwable failure) {
    return send(Buffer.of((failure == null ? "" : failure.toString()).toCharArray()));
  }

  /** Completes when the readers before are done. The next one waits for {@code done}. */
  CompletionStage<Void> takeTurn(CompletableFuture<Void> done) {
    var key = new Readers.Key(rank, tag);
    CompletableFuture<Void> before = readers.latest.put(key, done);
    CompletionStage<?> _ = done.thenRun(() -> readers.latest.remove(key, done));
    return before == null ? CompletableFuture.completedFuture(null) : before;
  }

  CompletionStage<Item> receive() {
    var probe = (Probe) incoming.probe(rank, tag, true);
    // Closing drops what was queued, so a later probe would wait for ever, or skip elements.
    if (!endpoint.locked(() -> startUnlessClosed(probe))) {
      return CompletableFuture.failedFuture(
          new ParleyException("the stream's communicator was closed", null));
    }
    return Outcomes.stage(endpoint, probe, () -> new Message(endpoint, probe))
        .thenCompose(
            message -> {
              int count = Math.toIntExact(message.status().count());
              if (probe.type() == ElementType.CHAR) {
                var text = new char[count];
                return message
                    .ireceive(Buffer.of(text))
                    .toCompletionStage()
                    .thenApply(_ -> last(new String(text)));
              }
              var bytes = new byte[count];
              return message
                  .ireceive(Buffer.of(bytes))
                  .toCompletionStage()
                  .thenApply(_ -> new Item(ByteString.fromArrayUnsafe(bytes), null));
            });
  }

  private boolean startUnlessClosed(Probe probe) {
    if (closed.getAsBoolean()) {
      return false;
    }
    probe.start();
    return true;
  }

  private Item last(String failure) {
    return new Item(
        null,
        failure.isEmpty()
            ? null
            : new ParleyException("the stream failed at rank " + rank + ": " + failure, null));
  }

  private CompletionStage<Status> send(Buffer data) {
    return new Request(endpoint, endpoint.start(outgoing.send(data, rank, tag, false)))
        .toCompletionStage();
  }
}

package io.parley;

import io.parley.internal.engine.Endpoint;
import io.parley.internal.layout.ElementType;
import io.parley.internal.protocol.Probe;
import java.util.ArrayList;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * One end of a stream, as messages. Elements are bytes. Each end sends exactly one last message, of
 * chars: empty if all is well, and otherwise the failure. Nothing is left over once both are read.
 */
record StreamEnd(Endpoint endpoint, Messages outgoing, Messages incoming, int rank, int tag) {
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

  CompletionStage<Item> receive() {
    var probe = (Probe) endpoint.start(incoming.probe(rank, tag, true));
    return Outcomes.stage(endpoint, probe, () -> new Message(endpoint, probe, () -> {}))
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

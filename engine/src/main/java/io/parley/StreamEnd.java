package io.parley;

import io.parley.internal.group.Failure;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Probe;
import io.parley.internal.runtime.Endpoint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * Where one end of a stream is, and the messages that it sends.
 *
 * <p>A stream opens with an empty synchronous message from the sink. The match pairs it with one
 * source, and until then either can withdraw without a trace. Elements follow, as bytes. Each end
 * of a pair sends exactly one last message, of chars: empty if all is well, and otherwise the
 * failure. Nothing is left over once both have been read.
 */
record StreamEnd(
    Endpoint endpoint,
    MessageCalls outgoing,
    MessageCalls incoming,
    int rank,
    int tag,
    BooleanSupplier closed,
    Tags tags) {
  /** A communicator's stream tags that are in use. */
  static final class Tags {
    record Key(int rank, int tag, boolean writing) {}

    private final Map<Key, Tag> inUse = new HashMap<>();

    /** The tag's state, which lasts until each such call has had its {@link #leave}. */
    synchronized Tag enter(Key key) {
      Tag tag = inUse.computeIfAbsent(key, _ -> new Tag());
      tag.users++;
      return tag;
    }

    synchronized void leave(Key key) {
      inUse.computeIfPresent(key, (_, tag) -> --tag.users == 0 ? null : tag);
    }
  }

  /**
   * The queue of claims on one tag. Its monitor guards them, so other streams never wait for it.
   */
  static final class Tag {
    @Nullable StreamClaim newest;
    private int users;
  }

  static ParleyException closedFailure() {
    return new ParleyException("the stream's communicator was closed", null);
  }

  Operation opening() {
    return outgoing.send(Buffer.empty(), rank, tag, true);
  }

  Operation element(ByteString element) {
    var parts = new ArrayList<Buffer>();
    element.getByteBuffers().forEach(part -> parts.add(Buffer.of(part)));
    Buffer data =
        parts.size() == 1 ? parts.getFirst() : Buffer.concat(parts.toArray(Buffer[]::new));
    return outgoing.send(data, rank, tag, false);
  }

  /** The failure is null if all is well. */
  Operation last(@Nullable Throwable failure) {
    String text = failure == null ? "" : failure.toString();
    if (failure != null && text.isEmpty()) {
      text = failure.getClass().getName();
    }
    return outgoing.send(Buffer.of(text.toCharArray()), rank, tag, false);
  }

  /** Starts to look for the other end's next message. Null if the communicator is closed. */
  @Nullable Probe startProbe(boolean claiming) {
    var probe = (Probe) incoming.probe(rank, tag, claiming);
    // Closing drops what was queued, so a later probe would wait for ever, or skip elements.
    boolean started =
        endpoint.locked(
            () -> {
              if (closed.getAsBoolean()) {
                return false;
              }
              probe.start();
              return true;
            });
    return started ? probe : null;
  }

  /** What an operation that has ended failed with, or null. */
  @Nullable ParleyException failureOf(Operation ended) {
    try {
      Outcomes.check(endpoint, ended);
      return null;
    } catch (ParleyException failure) {
      return failure;
    }
  }

  /** Whether it failed for a reason that can pass, such as {@code parley.max-requests}. */
  boolean mayRetry(Operation operation) {
    Failure failure = operation.failure();
    return failure != null
        && failure.kind() == Failure.Kind.OTHER
        && !endpoint.isClosed()
        && endpoint.locked(() -> endpoint.messenger().supervisor.crashCause() == null);
  }
}

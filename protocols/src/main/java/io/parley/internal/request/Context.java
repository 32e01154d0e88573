package io.parley.internal.request;

import io.parley.internal.match.PostedQueue;
import io.parley.internal.match.UnexpectedQueue;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What waits in one context. Each has queues of its own, so that closing a communicator costs no
 * more than what that communicator holds.
 */
final class Context {
  /** A notice that came before its context was open. */
  record EarlyNotice(Peer peer, ByteBuffer notice) {}

  final long id;

  /** Receives, and probes that claim their message. */
  final PostedQueue<Expectation> consumers = new PostedQueue<>();

  /** Probes that leave their message queued. */
  final PostedQueue<Expectation> onlookers = new PostedQueue<>();

  final UnexpectedQueue<Arrival> unexpected = new UnexpectedQueue<>();
  final List<EarlyNotice> earlyNotices = new ArrayList<>();

  /** Evicted peers. They may not know it yet, and what they still send is dropped. */
  final Set<Integer> ignored = new HashSet<>();

  /** Null before it is opened, and after it is closed. */
  Contexts.@Nullable Owner owner;

  Context(long id) {
    this.id = id;
  }

  List<Expectation> posted() {
    return Stream.concat(consumers.all().stream(), onlookers.all().stream()).toList();
  }

  boolean ignores(int peer) {
    return !ignored.isEmpty() && ignored.contains(peer);
  }

  boolean isUnused() {
    return owner == null
        && consumers.isEmpty()
        && onlookers.isEmpty()
        && unexpected.isEmpty()
        && earlyNotices.isEmpty();
  }
}

package io.parley.testkit.internal;

import static java.util.Objects.requireNonNull;

import io.parley.internal.diagnostics.RankWaits;
import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.layout.Sink;
import io.parley.internal.match.Wildcard;
import io.parley.internal.request.Expectation;
import io.parley.internal.request.Observer;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.Probe;
import io.parley.internal.request.Receive;
import io.parley.internal.request.Send;
import io.parley.internal.runtime.CallSite;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Follows every message from its send to its receive, and checks the program and the engine. */
final class Ledger {
  /** Larger messages are not copied, and so not compared. */
  private static final long MAX_COMPARED_BYTES = 64 << 20;

  private static final String ENGINE = "Parley's engine broke a rule: ";

  private record Chain(long context, int tag, int end) {}

  private record Lane(long context, int from, int to) {}

  /** An operation that has started and not ended. */
  static final class Open {
    final int rank;
    final PeerOperation operation;
    final int askedTag;
    final @Nullable CallSite site;
    @Nullable Sent message;
    boolean cancelled;

    Open(int rank, PeerOperation operation, @Nullable CallSite site) {
      this.rank = rank;
      this.operation = operation;
      this.askedTag = operation.tag();
      this.site = site;
    }

    @Override
    public String toString() {
      return "rank %s's %s%s"
          .formatted(rank, operation.describe(), site == null ? "" : " (" + site + ")");
    }
  }

  private final Timeline timeline;

  private final History history;
  private final Stalls stalls;
  private final Setup setup;
  private final Consumer<String> complain;
  private final Map<PeerOperation, Open> open = new LinkedHashMap<>();
  private final Map<Lane, List<Sent>> unmatched = new HashMap<>();
  private final Set<Lane> unsure = new HashSet<>();
  private final IdentityHashMap<Object, Sent> claimed = new IdentityHashMap<>();
  private final Map<String, Sent> faults = new HashMap<>();
  private final Map<Chain, Integer> hopsTo = new HashMap<>();
  private final Set<Long> abandoned = new HashSet<>();
  private @Nullable Failure mismatch;
  private boolean mismatchReported;

  Ledger(
      Timeline timeline, History history, Stalls stalls, Setup setup, Consumer<String> complain) {
    this.timeline = timeline;
    this.history = history;
    this.stalls = stalls;
    this.setup = setup;
    this.complain = complain;
  }

  Observer observerOf(int rank) {
    var busy = new BusyMemory();
    return new Observer() {
      @Override
      public void sentAtOnce(
          Group group, long context, int to, int tag, Layout data, ElementType type) {
        var message =
            new Sent(
                rank, group.peerOf(to), context, tag, type, data.bytes(), null, siteIn(context));
        stalls.atOperation(rank, message.to, true);
        timeline.record((long) rank << 48 ^ (long) message.to << 32 ^ tag);
        post(message, data);
        message.checksLeft--;
        String where = message.site == null ? "" : " (" + message.site + ")";
        checkOwner(
            "rank " + rank + "'s send to rank " + to + " with tag " + tag + where,
            busy.ownerOf(data));
      }

      @Override
      public void started(PeerOperation operation) {
        start(new Open(rank, operation, siteIn(operation.context())), busy);
      }

      @Override
      public void matched(Expectation consumer, @Nullable Object claim, long sendId) {
        match(requireNonNull(open.get(consumer)), claim, sendId);
      }

      @Override
      public void startedCollective(Operation collective) {
        stalls.atOperation(rank, Wildcard.ANY, true);
      }

      @Override
      public void abandoned(long context) {
        abandoned.add(context);
      }

      @Override
      public void mismatched(Failure found) {
        mismatch = mismatch == null ? found : mismatch;
      }

      @Override
      public void mismatchReported() {
        mismatchReported = true;
      }

      @Override
      public void cancelling(PeerOperation operation) {
        Open entry = requireNonNull(open.get(operation));
        // Each tryProbe that finds nothing is a cancelled probe.
        if (!entry.cancelled && entry.site != null && !(operation instanceof Probe)) {
          history.note(
              new Note(
                  Note.Kind.CANCEL,
                  rank,
                  rank,
                  "rank " + rank + " cancels its " + operation.describe(),
                  null));
        }
        entry.cancelled = true;
        if (entry.message != null) {
          entry.message.withdrawing = true;
        }
      }

      @Override
      public void ended(PeerOperation operation, @Nullable Failure failure) {
        Open entry = open.remove(operation);
        if (entry == null) {
          complain.accept(ENGINE + "rank " + rank + "'s " + operation.describe() + " ended twice");
          return;
        }
        if (operation instanceof Receive receive && entry.site != null) {
          busy.remove(receive);
        }
        end(entry, failure);
      }
    };
  }

  Collection<Open> open() {
    return open.values();
  }

  /**
   * Whether a program may return with it pending. One that is cut short by a lost peer cannot be
   * blamed for what it leaves.
   */
  boolean mayBeLeft(Open entry) {
    return setup.losesPeers() || (setup.allowsUnreceived() && entry.operation instanceof Send);
  }

  /** Ranks differed in a collective, and no later call was there to throw. */
  Optional<Failure> unreportedMismatch() {
    return Optional.ofNullable(mismatchReported ? null : mismatch);
  }

  /** Messages that no receive has taken, and that were not cancelled and did not fail. */
  List<Sent> unreceived() {
    return history.sent().stream()
        .filter(
            message ->
                (!message.matched || claimed.containsValue(message))
                    && message.failure == null
                    && !abandoned.contains(message.context))
        .toList();
  }

  /**
   * Adds what the strand waits for. One that polls, or awaits a future, may be after any request.
   */
  void explain(Strand strand, RankWaits waits) {
    waits.addThread(CallSite.of(strand.thread.getStackTrace()));
    Set<PeerOperation> awaited =
        strand.awaited == null ? open.keySet() : Set.copyOf(strand.awaited.awaited());
    for (Open entry : open.values()) {
      if (entry.rank == strand.rank.rank && awaited.contains(entry.operation)) {
        waits.addRequest(
            entry.operation, entry.operation.peer(), entry.site, () -> nearMisses(entry));
      }
    }
  }

  private List<String> nearMisses(Open entry) {
    PeerOperation wanted = entry.operation;
    return unreceived().stream()
        .filter(message -> wanted instanceof Expectation && message.to == entry.rank)
        .filter(message -> message.from == wanted.peer() || message.tag == wanted.tag())
        .limit(3)
        .map(Sent::toString)
        .toList();
  }

  private @Nullable CallSite siteIn(long context) {
    return Group.isInternal(context) ? null : history.here();
  }

  private void start(Open entry, BusyMemory busy) {
    open.put(entry.operation, entry);
    stalls.atOperation(entry.rank, entry.operation.peer(), entry.operation instanceof Send);
    timeline.record(
        (long) entry.rank << 48 ^ (long) entry.operation.peer() << 32 ^ entry.operation.tag());
    Receive owner = null;
    if (entry.operation instanceof Send send) {
      entry.message =
          new Sent(
              entry.rank,
              send.peer(),
              send.context(),
              send.tag(),
              send.type(),
              send.bytes(),
              send,
              entry.site);
      post(entry.message, send.data());
      owner = busy.ownerOf(send.data());
    } else if (entry.operation instanceof Receive receive && entry.site != null) {
      owner = busy.ownerOf(receive.into());
      busy.add(receive);
    }
    checkOwner(entry, owner);
  }

  private void post(Sent message, Layout data) {
    message.remember(snapshot(data));
    message.hops =
        hopsTo.getOrDefault(new Chain(message.context, message.tag, message.from), 0) + 1;
    history.posted(message);
    unmatched.computeIfAbsent(laneOf(message), _ -> new ArrayList<>()).add(message);
  }

  /** {@code owner} is a pending receive whose memory the user of a buffer is about to touch. */
  private void checkOwner(Object user, @Nullable Receive owner) {
    if (owner != null) {
      complain.accept(
          "overlapping buffers: %s uses memory that belongs to %s until that has ended"
              .formatted(user, open.get(owner)));
    }
  }

  private void match(Open consumer, @Nullable Object claim, long sendId) {
    PeerOperation operation = consumer.operation;
    Sent message =
        operation instanceof Receive && claim != null
            ? claimed.remove(claim)
            : takeOldest(consumer, sendId);
    if (message != null) {
      message.receivedAt = consumer.site;
      if (operation instanceof Receive) {
        consumer.message = message;
      } else {
        claimed.put(requireNonNull(claim), message);
      }
    }
  }

  private @Nullable Sent takeOldest(Open consumer, long sendId) {
    PeerOperation operation = consumer.operation;
    var lane = new Lane(operation.context(), operation.peer(), consumer.rank);
    for (Iterator<Sent> queue = unmatched.getOrDefault(lane, List.of()).iterator();
        queue.hasNext(); ) {
      Sent message = queue.next();
      boolean fits = consumer.askedTag == Wildcard.ANY || message.tag == consumer.askedTag;
      if (message.tag == operation.tag() && message.announcedId() == sendId) {
        queue.remove();
        message.matched = true;
        history.matched(message);
        // After an eager send failed, there is no telling whether any of it left.
        return sendId == 0 && unsure.contains(lane) ? null : message;
      } else if (fits && !message.withdrawing && message.failure == null) {
        complain.accept(ENGINE + consumer + " took a later message than " + message);
        return null;
      }
    }
    complain.accept(ENGINE + consumer + " took a message that nobody sent");
    return null;
  }

  private void end(Open entry, @Nullable Failure failure) {
    timeline.record(
        entry.operation.bytes() ^ (failure == null ? 0 : failure.kind().name().hashCode()));
    Sent message = entry.message;
    if (failure != null
        && failure.kind() == Failure.Kind.CANCELLED
        && !entry.cancelled
        && !mayBeLeft(entry)
        && entry.site != null) {
      complain.accept(
          "a request was never completed: "
              + entry
              + " was still waiting when its rank closed; await or cancel it");
    }
    if (message == null) {
      return;
    }
    if (failure != null && failure.kind() != Failure.Kind.TRUNCATED) {
      noteFailure(entry, message, failure);
    } else if (entry.operation instanceof Receive receive) {
      hopsTo.merge(new Chain(receive.context(), message.tag, entry.rank), message.hops, Math::max);
      checkReceived(entry, receive, message);
    } else if (entry.operation instanceof Send send) {
      checkUnchanged(message, send);
    }
    if (--message.checksLeft == 0) {
      message.bytes = null;
      message.send = null;
    }
  }

  private void noteFailure(Open entry, Sent message, Failure failure) {
    message.failure = failure;
    if (failure.kind() == Failure.Kind.CANCELLED) {
      if (!requireNonNull(unmatched.get(laneOf(message))).remove(message)) {
        complain.accept(ENGINE + entry + " was both received and cancelled");
      }
    } else if (!message.matched && message.announcedId() == 0) {
      unsure.add(laneOf(message));
    }
    int fault = failure.message().indexOf(SimMemory.FAULT);
    Sent first = fault < 0 ? null : faults.putIfAbsent(failure.message().substring(fault), message);
    if (first != null && first != message) {
      complain.accept(ENGINE + entry + " failed for a fault that hit another message, " + first);
    }
  }

  private void checkReceived(Open entry, Receive receive, Sent message) {
    byte[] expected = message.bytes;
    byte[] actual = snapshot(receive.into().slice(0, receive.bytes()));
    if (receive.bytes() != Math.min(message.size, receive.into().bytes())) {
      complain.accept(ENGINE + entry + " reports " + receive.bytes() + " bytes of " + message);
    } else if (expected != null
        && actual != null
        && !Arrays.equals(expected, 0, actual.length, actual, 0, actual.length)) {
      if (message.send != null && !message.send.hasEnded()) {
        checkUnchanged(message, message.send);
      }
      complain.accept(
          ("%s does not hold the bytes of %s; they differ first at byte %s. Either"
                  + " buffer was written to while it was in use, or Parley's engine is at fault")
              .formatted(entry, message, Arrays.mismatch(expected, actual)));
    }
  }

  private void checkUnchanged(Sent message, Send send) {
    byte[] now = snapshot(send.data());
    if (message.bytes != null && now != null && !Arrays.equals(message.bytes, now)) {
      complain.accept(
          "a send buffer was changed while in flight, at byte %s: %s; await the request first"
              .formatted(Arrays.mismatch(message.bytes, now), message));
    }
  }

  private static Lane laneOf(Sent message) {
    return new Lane(message.context, message.from, message.to);
  }

  private static byte @Nullable [] snapshot(Layout layout) {
    try {
      return layout.bytes() > MAX_COMPARED_BYTES || layout instanceof Sink
          ? null
          : layout.toArray();
    } catch (IllegalStateException _) {
      return null; // Its arena is closed.
    }
  }
}

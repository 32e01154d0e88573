package io.parley.internal.request;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.link.Departure;
import io.parley.internal.match.PostedQueue;
import io.parley.internal.match.Wildcard;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs messages with receives and probes, in call and link order. */
public final class Matcher {
  private final Messenger messenger;
  private int consumers;
  private boolean refusing;

  Matcher(Messenger messenger) {
    this.messenger = messenger;
  }

  void post(Expectation expectation) {
    Context context = messenger.contexts.of(expectation.context);
    Arrival arrival = context.unexpected.find(expectation.peer, expectation.tag);
    if (arrival != null) {
      if (expectation.consumes()) {
        remove(arrival);
      }
      expectation.match(arrival);
      return;
    }
    queueOf(context, expectation).add(expectation.peer, expectation.tag, expectation.place);
    consumers += expectation.consumes() ? 1 : 0;
    if (messenger.peers.haveDepartures() || !expectation.group.isIntact()) {
      checkAttainable(expectation);
    }
  }

  /** Removes and returns the oldest receive or claiming probe that fits. */
  @Nullable Expectation takeConsumer(long contextId, int peer, int tag) {
    Context context = messenger.contexts.find(contextId);
    Expectation consumer = context == null ? null : context.consumers.find(peer, tag);
    if (context != null && consumer != null) {
      remove(consumer, context);
    }
    return consumer;
  }

  boolean hasConsumers() {
    return consumers > 0;
  }

  /** Queues a message that nothing consumes yet. */
  void addUnexpected(Arrival arrival) {
    if ((refusing && !Group.isInternal(arrival.context)) || !messenger.contexts.keeps(arrival)) {
      arrival.refuse();
      return;
    }
    Context context = messenger.contexts.of(arrival.context);
    int peer = arrival.peer.id;
    arrival.place = context.unexpected.add(peer, arrival.tag, arrival);
    for (Expectation probe; (probe = context.onlookers.find(peer, arrival.tag)) != null; ) {
      remove(probe);
      probe.match(arrival);
    }
  }

  void remove(Arrival arrival) {
    Context context = messenger.contexts.of(arrival.context);
    context.unexpected.remove(requireNonNull(arrival.place));
    arrival.place = null;
    messenger.contexts.dropIfUnused(context);
  }

  void withdraw(Expectation expectation, Failure why) {
    remove(expectation);
    expectation.finish(why);
  }

  /** Ends the user's unmatched receives and probes in a group. */
  public void withdrawAll(Group group, Failure why) {
    postedIn(group).stream()
        .filter(expectation -> !Group.isInternal(expectation.context))
        .forEach(expectation -> withdraw(expectation, why));
  }

  void withdrawAll(Failure why) {
    posted().forEach(expectation -> withdraw(expectation, why));
  }

  /** Cancels those of the user's requests in a group that pass the test, where that is possible. */
  public void cancelAll(Group group, Predicate<PeerOperation> which) {
    Stream.concat(postedIn(group).stream(), messenger.inTransfer.all().stream())
        .filter(request -> request.group.isSameAs(group) && !Group.isInternal(request.context))
        .filter(which)
        .forEach(PeerOperation::cancel);
  }

  public void recheckAll() {
    posted().forEach(this::checkAttainable);
  }

  /** Ends the user's unmatched receives and refuses the user's messages, now and from now on. */
  void refuseUserTraffic(Failure why) {
    refusing = true;
    for (Expectation expectation : posted()) {
      if (!Group.isInternal(expectation.context)) {
        withdraw(expectation, why);
      }
    }
    unexpected().stream()
        .filter(arrival -> !Group.isInternal(arrival.context))
        .forEach(this::refuseIfQueued);
  }

  void refuseIfQueued(Arrival arrival) {
    if (arrival.place != null) {
      remove(arrival);
      arrival.refuse();
    }
  }

  List<Arrival> unexpected() {
    return messenger.contexts.all().stream()
        .flatMap(context -> context.unexpected.all().stream())
        .toList();
  }

  List<Expectation> posted() {
    return messenger.contexts.all().stream().flatMap(context -> context.posted().stream()).toList();
  }

  /** The receives and probes that wait in any of a group's contexts. */
  private List<Expectation> postedIn(Group group) {
    return LongStream.of(group.contexts())
        .mapToObj(messenger.contexts::find)
        .flatMap(Stream::ofNullable)
        .flatMap(context -> context.posted().stream())
        .toList();
  }

  /** After a change in who could still send in it. */
  public void recheck(Group group) {
    postedIn(group).forEach(this::checkAttainable);
  }

  private void checkAttainable(Expectation expectation) {
    if (!expectation.place.isQueued()) {
      return;
    }
    Group group = expectation.group;
    if (expectation.peer != Wildcard.ANY) {
      Departure departure = messenger.peers.departureOf(expectation.peer, group);
      if (departure != null) {
        withdraw(expectation, group.failureOf(departure));
      }
      return;
    }
    // A live rank, this one included, could still match it, so it stays posted.
    List<Departure> gone = messenger.peers.departuresFrom(group);
    Departure reason =
        gone.stream()
            .filter(departure -> departure.dead() && !group.isAcknowledged(departure.peer()))
            .findFirst()
            .orElse(null);
    if (reason != null) {
      expectation.obstruct(group.failureOf(reason));
    } else if (gone.isEmpty()
        || gone.size() < group.size() - 1
        || messenger.peers.get(group.peerOf(group.rank())).unreadOwnMessages > 0) {
      expectation.obstruct(null);
    } else {
      Departure last = gone.getLast();
      expectation.obstruct(
          group.failureOf(
              new Departure(
                  last.peer(), last.dead(), last.cause() + ", and no other rank is left to send")));
    }
  }

  private void remove(Expectation expectation) {
    remove(expectation, messenger.contexts.of(expectation.context));
  }

  private void remove(Expectation expectation, Context context) {
    queueOf(context, expectation).remove(expectation.place);
    consumers -= expectation.consumes() ? 1 : 0;
    messenger.contexts.dropIfUnused(context);
    if (expectation.isSettled()) {
      expectation.obstruct(null);
    }
  }

  private static PostedQueue<Expectation> queueOf(Context context, Expectation expectation) {
    return expectation.consumes() ? context.consumers : context.onlookers;
  }
}

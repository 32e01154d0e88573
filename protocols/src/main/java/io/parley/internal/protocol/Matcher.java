package io.parley.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.parley.internal.link.Departure;
import io.parley.internal.match.PostedQueue;
import io.parley.internal.match.UnexpectedQueue;
import io.parley.internal.match.Wildcard;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pairs messages with receives and probes, in call and link order. */
final class Matcher {
  private final Messenger messenger;
  private final PostedQueue<Expectation> consumers = new PostedQueue<>();
  private final PostedQueue<Expectation> onlookers = new PostedQueue<>();
  private final UnexpectedQueue<Arrival> unexpected = new UnexpectedQueue<>();
  private boolean refusing;

  Matcher(Messenger messenger) {
    this.messenger = messenger;
  }

  void post(Expectation expectation) {
    Arrival arrival = unexpected.find(expectation.context, expectation.peer, expectation.tag);
    if (arrival != null) {
      if (expectation.consumes()) {
        remove(arrival);
      }
      expectation.match(arrival);
      return;
    }
    queueOf(expectation)
        .add(expectation.context, expectation.peer, expectation.tag, expectation.place);
    if (messenger.hasDepartures() || !expectation.group.standing.leavers.isEmpty()) {
      checkAttainable(expectation);
    }
  }

  /** Removes and returns the oldest receive or claiming probe that fits. */
  @Nullable Expectation takeConsumer(long context, int peer, int tag) {
    Expectation consumer = consumers.find(context, peer, tag);
    if (consumer != null) {
      remove(consumer);
    }
    return consumer;
  }

  boolean hasConsumers() {
    return !consumers.isEmpty();
  }

  /** Queues a message that nothing consumes yet. */
  void addUnexpected(Arrival arrival) {
    if ((refusing && !Group.isInternal(arrival.context)) || !messenger.contexts.keeps(arrival)) {
      arrival.refuse();
      return;
    }
    int peer = arrival.channel.peer;
    arrival.place = unexpected.add(arrival.context, peer, arrival.tag, arrival);
    for (Expectation probe;
        (probe = onlookers.find(arrival.context, peer, arrival.tag)) != null; ) {
      remove(probe);
      probe.match(arrival);
    }
  }

  void remove(Arrival arrival) {
    unexpected.remove(requireNonNull(arrival.place));
    arrival.place = null;
  }

  /** The announcement of this send, if it is still queued. */
  @Nullable Announcement findAnnouncement(long context, int peer, int tag, long sendId) {
    return (Announcement)
        unexpected.find(
            context,
            peer,
            tag,
            arrival -> arrival instanceof Announcement && arrival.sendId() == sendId);
  }

  void withdraw(Expectation expectation, Failure why) {
    remove(expectation);
    expectation.finish(why);
  }

  /** After a change in who could still send. */
  void recheck() {
    if (messenger.hasDepartures()) {
      recheckAll();
    }
  }

  void recheckAll() {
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
    refuseQueued(arrival -> !Group.isInternal(arrival.context));
  }

  void refuseQueued(Predicate<Arrival> which) {
    unexpected.all().stream().filter(which).forEach(this::refuseIfQueued);
  }

  void refuseIfQueued(Arrival arrival) {
    if (arrival.place != null) {
      remove(arrival);
      arrival.refuse();
    }
  }

  List<Arrival> unexpected() {
    return unexpected.all();
  }

  List<Expectation> posted() {
    return Stream.concat(consumers.all().stream(), onlookers.all().stream()).toList();
  }

  private void checkAttainable(Expectation expectation) {
    if (!expectation.place.isQueued()) {
      return;
    }
    Group group = expectation.group;
    if (expectation.peer != Wildcard.ANY) {
      Departure departure = messenger.departureOf(expectation.peer, group);
      if (departure != null) {
        withdraw(expectation, group.failureOf(departure));
      }
      return;
    }
    // A live rank, this one included, could still match it, so it stays posted.
    List<Departure> gone = messenger.departuresFrom(group);
    Departure reason =
        gone.stream()
            .filter(
                departure -> departure.dead() && !group.standing.acknowledged.get(departure.peer()))
            .findFirst()
            .orElse(null);
    if (reason != null) {
      expectation.obstruct(group.failureOf(reason));
    } else if (gone.isEmpty()
        || gone.size() < group.size() - 1
        || messenger.channel(group.peerOf(group.rank())).unreadOwnMessages > 0) {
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
    queueOf(expectation).remove(expectation.place);
    if (expectation.isSettled()) {
      expectation.obstruct(null);
    }
  }

  private PostedQueue<Expectation> queueOf(Expectation expectation) {
    return expectation.consumes() ? consumers : onlookers;
  }
}

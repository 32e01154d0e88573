package io.parley.internal.protocol;

import io.parley.internal.link.Departure;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.OneSided;
import io.parley.internal.remote.Routes;
import io.parley.internal.remote.Walk;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Behaviors;
import org.jspecify.annotations.Nullable;

/**
 * The protocol side of one endpoint: its channels, matcher and requests. It has no thread and no
 * clock. Whoever holds the endpoint's lock starts operations, calls {@link #poll} and {@link
 * #service}, and runs the mailboxes of the actors under the root.
 */
public final class Messenger implements Transport.Listener {
  private static final Failure UNEXPLAINED_CRASH = Failure.of("this rank's engine failed");

  final Tuning tuning;
  final ProtocolTable table;
  final Transport transport;
  final OneSided oneSided;
  final ActorRef<RootActor.Command> root;
  final Observer observer;
  final Monitor monitor;
  final Counters counters = new Counters();
  final RequestSlots slots = new RequestSlots();
  final Channels channels = new Channels(this);
  final Matcher matcher = new Matcher(this);
  final Contexts contexts = new Contexts(this);
  final RequestActors requestActors = new RequestActors(this);

  private final BooleanSupplier attended;
  private final Map<Integer, Departure> departures = new LinkedHashMap<>();

  private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
  private final List<PeerOperation> retries = new ArrayList<>();

  private long activity;
  private boolean closingChannels;
  private boolean crashUnfinished;
  private @Nullable Failure terminal;
  private @Nullable Throwable crashCause;

  /** {@code attended} says whether an application thread is waiting on this endpoint. */
  public Messenger(
      Tuning tuning,
      Transport transport,
      OneSided oneSided,
      ActorRef<RootActor.Command> root,
      BooleanSupplier attended,
      Observer observer,
      Monitor monitor) {
    this.monitor = monitor;
    this.tuning = tuning;
    this.table = new ProtocolTable(tuning);
    this.transport = transport;
    this.oneSided = oneSided;
    this.root = root;
    this.attended = attended;
    this.observer = observer;
  }

  public Tuning tuning() {
    return tuning;
  }

  public String nameOf(int peer) {
    return transport.nameOf(peer);
  }

  public Contexts contexts() {
    return contexts;
  }

  public Observer observer() {
    return observer;
  }

  /** Reads every link once and advances transfers. */
  public void poll() {
    poll(1);
  }

  /** As {@link #poll()}, but while only an arrival could move anything, reads up to so often. */
  public void poll(int reads) {
    long before = activity;
    int left = reads > 1 && needsPolling() ? 1 : reads;
    do {
      channels.poll();
    } while (--left > 0 && activity == before);
    if (oneSided.poll()) {
      activity++;
    }
    if (!retries.isEmpty()) {
      retries.forEach(request -> request.tell(new RequestEvent.Retry()));
      retries.clear();
    }
  }

  /** Whether a link has collected bytes, which leave at the next {@link #push}. */
  public boolean holdsBytes() {
    return transport.holdsBytes();
  }

  public void push() {
    transport.push();
  }

  /** Does the transport's periodic work. */
  public void service(long nowNs) {
    if (terminal == null) {
      transport.service(nowNs, this);
      oneSided.service(nowNs);
      contexts.service(nowNs);
    } else if (crashUnfinished && crashCause != null) {
      finishCrash(crashCause);
    }
  }

  /** Leaves work for {@link #runDeferred}, where it is inside no frame handler or actor. */
  public void defer(Runnable work) {
    deferred.add(work);
  }

  /** Runs the oldest deferred work, and returns whether there was any. */
  public boolean runDeferred() {
    Runnable work = deferred.poll();
    if (work != null) {
      activity++;
      work.run();
    }
    return work != null;
  }

  /** Grows whenever something moves. Mailbox runs alone do not count. */
  public long activity() {
    return activity;
  }

  /** Whether there is work that no doorbell announces. */
  public boolean needsPolling() {
    return channels.haveQueuedFrames()
        || holdsBytes()
        || !retries.isEmpty()
        || oneSided.needsPolling();
  }

  public Map<String, Long> counters() {
    var values = new LinkedHashMap<String, Long>();
    values.put("bytes.eager", counters.eagerBytes);
    values.put("bytes.streamed", counters.streamedBytes);
    values.put("bytes.get", counters.getBytes);
    values.put("bytes.put", counters.putBytes);
    values.put("bytes.unexpected", counters.unexpectedBytes);
    values.put("requests.open", (long) counters.openRequests);
    values.put("registrations.open", (long) oneSided.openRegistrations());
    values.put("transfers.open", (long) oneSided.tokensInUse());
    return Collections.unmodifiableMap(values);
  }

  public OneSided oneSided() {
    return oneSided;
  }

  /** The ways to a peer's memory. None is known before its greeting. */
  public Routes routesTo(int peer) {
    return channel(peer).routes;
  }

  /** For gets and puts that belong to no message. */
  public void countMoved(Walk.Direction direction, long bytes) {
    switch (direction) {
      case GET -> counters.getBytes += bytes;
      case PUT -> counters.putBytes += bytes;
    }
  }

  /** The name of each channel's behaviour, by peer. */
  public Map<Integer, String> channelStates() {
    return channels
        .used()
        .collect(Collectors.toMap(channel -> channel.peer, channel -> channel.state));
  }

  public int slotsInUse() {
    return slots.inUse();
  }

  /** At rest, this equals the peer's {@link #creditOwedTo} this endpoint. */
  public long creditSpentOn(int peer) {
    return channel(peer).credit.spent();
  }

  public long creditOwedTo(int peer) {
    return channel(peer).credit.owed();
  }

  @Override
  public void arrived(int peer) {
    Channel channel = channel(peer);
    if (!channel.isUsed() && channel.departure == null) {
      activity++;
      channel.tell(new ChannelActor.Open());
      if (closingChannels) {
        channel.tell(new ChannelActor.Close());
      }
    }
  }

  @Override
  public void departed(Departure departure) {
    Channel channel = channel(departure.peer());
    if (!channel.isUsed()) {
      departed(channel, departure);
    } else if (channel.departure == null || channel.link != null) {
      channel.tell(new ChannelActor.Lost(departure));
    }
    Departure first = channel.departure;
    if (first != null && !first.equals(departure)) {
      // The link broke first. Those who waited for the verdict can go on.
      contexts.tellAll(owner -> owner.onDeparture(first));
    }
  }

  @Override
  public void forgotten(int peer) {
    // Deferred, so that the channel's actor has heard of the departure.
    defer(
        () -> {
          Departure departure = departures.remove(peer);
          if (departure != null) {
            contexts.tellAll(owner -> owner.onForgetting(departure));
            channels.forget(channel(peer));
          }
        });
  }

  /** Whether every endpoint will learn of it, as it would not of one broken link. */
  boolean isKnownToAll(Departure departure) {
    Departure verdict = transport.departureOf(departure.peer());
    return !departure.dead() || (verdict != null && verdict.dead() && transport.sharesVerdicts());
  }

  /** The members that this rank has lost. */
  public List<Departure> departuresFrom(Group group) {
    return departuresFrom(group, _ -> true);
  }

  /** Those of them that every survivor will count as gone. */
  public List<Departure> verdictsOn(Group group) {
    return departuresFrom(group, this::isKnownToAll);
  }

  private List<Departure> departuresFrom(Group group, Predicate<Departure> counts) {
    if (departures.isEmpty() && group.standing.isIntact()) {
      return List.of();
    }
    var byPeer = new LinkedHashMap<Integer, Departure>();
    Stream.of(
            group.standing.evicted.values().stream(),
            group.standing.leavers.values().stream(),
            departures.values().stream().filter(counts))
        .flatMap(Function.identity())
        .filter(gone -> group.rankOf(gone.peer()) >= 0)
        .forEach(gone -> byPeer.putIfAbsent(gone.peer(), gone));
    return List.copyOf(byPeer.values());
  }

  /** Cancels the user's sends, receives and probes that pass the test, where that is possible. */
  void cancelUserRequests(Predicate<PeerOperation> which) {
    Stream.concat(matcher.posted().stream(), slots.all().stream())
        .filter(request -> !Group.isInternal(request.context) && which.test(request))
        .forEach(PeerOperation::cancel);
  }

  /** The first step of closing: only sends, matched receives and collectives go on. */
  public void stopReceiving() {
    matcher.refuseUserTraffic(Failure.CLOSED);
    contexts.tellAll(owner -> owner.onClose(Failure.CLOSED));
  }

  public boolean hasOpenRequests() {
    return (crashCause == null && counters.openRequests > 0) || !deferred.isEmpty();
  }

  /** The first few, for a message. */
  public String describeOpenRequests() {
    return Stream.concat(slots.all().stream(), matcher.posted().stream())
        .limit(8)
        .map(Operation::describe)
        .collect(Collectors.joining(", "));
  }

  /** The second step: flushes each channel and says goodbye. */
  public void closeChannels() {
    closingChannels = true;
    channels.used().forEach(channel -> channel.tell(new ChannelActor.Close()));
  }

  public boolean hasOpenChannels() {
    return crashCause == null && channels.areAnyOpen();
  }

  /**
   * The last step, or the only one: fails all that is open or starts later, and drops the links.
   */
  public void terminate(Failure why) {
    if (terminal != null) {
      return;
    }
    terminal = why;
    contexts.tellAll(owner -> owner.onClose(why));
    matcher.posted().forEach(expectation -> matcher.withdraw(expectation, why));
    // Through the actors, which wait until no peer can write to a buffer.
    slots.all().forEach(request -> request.tell(new RequestEvent.Failed(why)));
    channels
        .used()
        .forEach(
            channel -> {
              channel.inbox.end();
              channel.tell(new ChannelActor.Lost(Departure.left(channel.peer)));
            });
  }

  /** A broken invariant: no actor can be trusted any more, so every request is failed directly. */
  public void crash(Throwable bug) {
    if (crashCause != null) {
      return;
    }
    crashCause = bug;
    terminal = UNEXPLAINED_CRASH;
    finishCrash(bug);
  }

  /** A full heap may cut this short, and then {@link #service} runs it again. */
  private void finishCrash(Throwable bug) {
    crashUnfinished = true;
    channels.abandon();
    terminal = Failure.of("this rank's engine failed: " + bug);
    transport.abort("failed inside Parley: " + bug);
    for (Expectation expectation : matcher.posted()) {
      matcher.withdraw(expectation, terminal);
    }
    for (PeerOperation request : slots.all()) {
      request.finish(terminal);
    }
    Failure why = terminal;
    contexts.tellAll(owner -> owner.onClose(why));
    crashUnfinished = false;
  }

  public @Nullable Throwable crashCause() {
    return crashCause;
  }

  /** An actor state whose failure fails the endpoint, not the actor system. */
  <T> Behavior<T> state(Function<T, Behavior<T>> handler) {
    return Behaviors.receiveMessage(
        message -> {
          try {
            return crashCause == null ? handler.apply(message) : Behaviors.same();
          } catch (RuntimeException | Error bug) {
            crash(bug);
            return Behaviors.same();
          }
        });
  }

  /** Counts a new request, and says why it may not begin, if so. */
  @Nullable Failure admit(PeerOperation request) {
    observer.started(request);
    // Nothing else could ever take a claimed message.
    boolean exempt = request instanceof Receive receive && receive.claimed != null;
    if (++counters.openRequests > tuning.maxRequests() && !exempt) {
      return Failure.of(
          tuning.maxRequests()
              + " requests are open already; await some, or raise parley.max-requests");
    }
    return terminal != null || exempt ? terminal : request.group.refusalOf(request.peer);
  }

  /** Whether a send that finishes at once may skip {@link #admit}. */
  boolean allowsUnseenSends() {
    return observer == Observer.NONE
        && terminal == null
        && counters.openRequests < tuning.maxRequests();
  }

  void retire(PeerOperation request, @Nullable Failure failure) {
    counters.openRequests--;
    activity++;
    if (request.id != 0) {
      slots.remove(request);
    }
    observer.ended(request, failure);
  }

  boolean mayOpenChannels() {
    return !closingChannels && terminal == null;
  }

  void retryLater(PeerOperation request) {
    retries.add(request);
  }

  void noteActivity() {
    activity++;
  }

  boolean isAttended() {
    return attended.getAsBoolean();
  }

  Channel channel(int peer) {
    return channels.to(peer);
  }

  boolean hasDepartures() {
    return !departures.isEmpty();
  }

  public @Nullable Departure departureOf(int peer) {
    return channel(peer).departure;
  }

  @Nullable Departure departureOf(int peer, Group from) {
    Standing standing = from.standing;
    Departure gone =
        standing.isIntact()
            ? null
            : standing.evicted.getOrDefault(peer, standing.leavers.get(peer));
    return gone != null ? gone : departureOf(peer);
  }

  /** Fails every request that needed the peer. The first verdict stands. */
  void departed(Channel channel, Departure departure) {
    if (channel.departure != null) {
      return;
    }
    activity++;
    channel.departure = departure;
    departures.put(departure.peer(), departure);
    monitor.departed(departure);
    for (PeerOperation request : slots.all()) {
      if (request.peer == channel.peer) {
        request.tell(new RequestEvent.Failed(request.group.failureOf(departure)));
      }
    }
    contexts.tellAll(owner -> owner.onDeparture(departure));
    matcher.recheck();
  }
}

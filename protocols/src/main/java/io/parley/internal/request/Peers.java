package io.parley.internal.request;

import io.parley.internal.channel.Channel;
import io.parley.internal.group.Group;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.Routes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** An endpoint's peers, each made at first mention, and which of them have gone. */
public final class Peers implements Transport.Listener {
  private final Messenger messenger;
  private final Long2ObjectHashMap<Peer> byId = new Long2ObjectHashMap<>();

  /** By peer, in the order in which they were learnt. */
  private final Map<Integer, Departure> departures = new LinkedHashMap<>();

  Peers(Messenger messenger) {
    this.messenger = messenger;
  }

  @Override
  public void arrived(int id) {
    Peer peer = get(id);
    if (!peer.channel.isUsed() && peer.departure == null) {
      messenger.noteActivity();
      peer.channel.open();
      if (messenger.shutdown.isClosingChannels()) {
        peer.channel.close();
      }
    }
  }

  @Override
  public void departed(Departure departure) {
    Peer peer = get(departure.peer());
    Departure first = peer.departure;
    if (peer.channel.isUsed()) {
      peer.channel.lose(departure);
    } else {
      failAllWith(peer, departure);
    }
    if (first != null && first.dead() && !first.equals(departure)) {
      // The link broke first. Those who waited for the verdict can go on.
      messenger.contexts.tellAll(owner -> owner.onDeparture(first));
    }
  }

  @Override
  public void forgotten(int id) {
    // Deferred, so that the channel's actor has heard of the departure.
    messenger.defer(
        () -> {
          Departure departure = departures.remove(id);
          if (departure != null) {
            messenger.contexts.tellAll(owner -> owner.onForgetting(departure));
            byId.remove(id);
          }
        });
  }

  public @Nullable Departure departureOf(int id) {
    return departures.get(id);
  }

  /** A member may also have gone from this group alone. */
  public @Nullable Departure departureOf(int id, Group from) {
    Departure gone = from.departureOf(id);
    return gone != null || departures.isEmpty() ? gone : departures.get(id);
  }

  /** The members that this rank has lost. */
  public List<Departure> departuresFrom(Group group) {
    return departuresFrom(group, _ -> true);
  }

  /** Those of them that every survivor will count as gone. */
  public List<Departure> verdictsOn(Group group) {
    return departuresFrom(group, this::isKnownToAll);
  }

  /** Whether every endpoint will learn of it, as it would not of one broken link. */
  public boolean isKnownToAll(Departure departure) {
    Departure verdict = messenger.transport.departureOf(departure.peer());
    return !departure.dead()
        || (verdict != null
            && verdict.dead()
            && messenger.transport.sharesVerdictOn(departure.peer()));
  }

  /** The ways to a peer's memory. None is known before its greeting. */
  public Routes routesTo(int id) {
    return get(id).channel.routes;
  }

  Peer get(int id) {
    Peer peer = byId.get(id);
    if (peer == null) {
      peer = new Peer(messenger, id);
      byId.put(id, peer);
    }
    return peer;
  }

  Stream<Channel> usedChannels() {
    return new ArrayList<>(byId.values())
        .stream().map(peer -> peer.channel).filter(Channel::isUsed);
  }

  boolean haveDepartures() {
    return !departures.isEmpty();
  }

  /** Fails every request that needed the peer. The first departure stands. */
  void failAllWith(Peer peer, Departure departure) {
    if (peer.departure != null) {
      return;
    }
    messenger.noteActivity();
    peer.departure = departure;
    departures.put(peer.id, departure);
    messenger.observer.departed(departure);
    for (PeerOperation request : messenger.inTransfer.all()) {
      if (request.peer == peer.id) {
        request.tell(new RequestEvent.Failed(request.group.failureOf(departure)));
      }
    }
    messenger.contexts.tellAll(owner -> owner.onDeparture(departure));
    messenger.matcher.recheckAll();
  }

  private List<Departure> departuresFrom(Group group, Predicate<Departure> counts) {
    if (departures.isEmpty() && group.isIntact()) {
      return List.of();
    }
    var byPeer = new LinkedHashMap<Integer, Departure>();
    Stream.concat(group.departures(), departures.values().stream().filter(counts))
        .filter(gone -> group.rankOf(gone.peer()) >= 0)
        .forEach(gone -> byPeer.putIfAbsent(gone.peer(), gone));
    return List.copyOf(byPeer.values());
  }
}

package io.parley.internal.request;

import io.parley.internal.channel.Channel;
import io.parley.internal.channel.Credit;
import io.parley.internal.group.Group;
import io.parley.internal.match.Wildcard;
import java.util.BitSet;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What an endpoint has open, for its counters and for explaining a long wait. Used under the lock.
 */
public final class Survey {
  private static final int MAX_NEAR_MISSES = 3;

  /** An owner of a context whose open operations wait for notices, and so have no requests. */
  public interface Listening {
    /** The peers whose notices could end one. */
    IntStream awaitedPeers();
  }

  private final Messenger messenger;

  public Survey(Messenger messenger) {
    this.messenger = messenger;
  }

  /** Whether nothing can happen here until a frame comes or a call is made. */
  public boolean isAtRest() {
    return !messenger.needsPolling()
        && messenger.slotWaits.stream().noneMatch(SlotWait::hasArrived)
        && !messenger.contexts.awaitTicks()
        && messenger.peers.usedChannels().noneMatch(Channel::hasUnhandledCommands);
  }

  public Map<Integer, Channel.Traffic> traffic() {
    return ofChannels(Channel::traffic);
  }

  /** Grows as collectives go on through slots, which no channel's traffic shows. */
  public long slotWaits() {
    return messenger.counters.slotWaits;
  }

  /** The name of each channel's behaviour, by peer. */
  public Map<Integer, String> channelStates() {
    return ofChannels(Channel::state);
  }

  public Map<String, Long> counters() {
    Counters counters = messenger.counters;
    var values = new LinkedHashMap<String, Long>();
    values.put("bytes.eager", counters.eagerBytes);
    values.put("bytes.streamed", counters.streamedBytes);
    values.put("bytes.get", counters.getBytes);
    values.put("bytes.put", counters.putBytes);
    values.put("bytes.unexpected", counters.unexpectedBytes);
    values.put("requests.open", (long) counters.openRequests);
    values.put("registrations.open", (long) messenger.oneSided.openRegistrations());
    values.put("transfers.open", (long) messenger.oneSided.tokensInUse());
    return Collections.unmodifiableMap(values);
  }

  public int slotsInUse() {
    return messenger.inTransfer.inUse();
  }

  public Credit creditWith(int peer) {
    return messenger.peers.get(peer).channel.credit;
  }

  /** The sends, receives and probes that have not ended. */
  public Stream<PeerOperation> openRequests() {
    return Stream.of(messenger.inTransfer.all(), messenger.matcher.posted(), messenger.slotWaits)
        .flatMap(List::stream);
  }

  /** The peers that could end any open request, whether or not a thread waits for it. */
  public BitSet peersThatMatter() {
    var peers = new BitSet();
    openRequests()
        .forEach(
            request -> {
              if (request.peer == Wildcard.ANY) {
                IntStream.range(0, request.group.size())
                    .map(request.group::peerOf)
                    .forEach(peers::set);
              } else {
                peers.set(request.peer);
              }
            });
    messenger.contexts.tellAll(
        owner -> {
          if (owner instanceof Listening listening) {
            listening.awaitedPeers().forEach(peers::set);
          }
        });
    return peers;
  }

  public boolean isGone(int peer) {
    return messenger.peers.departureOf(peer) != null;
  }

  /** Queued messages that differ from what the request wants in only one way. */
  public List<String> nearMisses(PeerOperation request) {
    if (!(request instanceof Expectation) || Group.isInternal(request.context)) {
      return List.of();
    }
    return messenger.matcher.unexpected().stream()
        .filter(arrival -> !Group.isInternal(arrival.context) && differences(request, arrival) == 1)
        .limit(MAX_NEAR_MISSES)
        .map(
            arrival ->
                "%s from %s with tag %s%s"
                    .formatted(
                        arrival.type.describe(arrival.bytes),
                        messenger.transport.nameOf(arrival.peer.id),
                        arrival.tag,
                        arrival.context == request.context ? "" : ", on another communicator"))
        .toList();
  }

  private <T> Map<Integer, T> ofChannels(Function<Channel, T> property) {
    return messenger
        .peers
        .usedChannels()
        .collect(Collectors.toMap(channel -> channel.peer, property));
  }

  private static int differences(PeerOperation request, Arrival arrival) {
    return (request.context == arrival.context ? 0 : 1)
        + (request.peer == Wildcard.ANY || request.peer == arrival.peer.id ? 0 : 1)
        + (request.tag == Wildcard.ANY || request.tag == arrival.tag ? 0 : 1);
  }
}

package io.parley.internal.protocol;

import io.parley.internal.match.Wildcard;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What an endpoint has open, for explaining a long wait. Used under the lock. */
public final class Survey {
  private static final int MAX_NEAR_MISSES = 3;

  /** Whole frames, since the channel began. */
  public record Traffic(long written, long read) {}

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
        && !messenger.contexts.awaitTicks()
        && messenger.channels.used().allMatch(channel -> channel.unhandled == 0);
  }

  public Map<Integer, Traffic> traffic() {
    return messenger
        .channels
        .used()
        .collect(
            Collectors.toMap(
                channel -> channel.peer,
                channel -> new Traffic(channel.framesWritten, channel.framesRead)));
  }

  /** The peers that could end any open request, whether or not a thread waits for it. */
  public BitSet peersThatMatter() {
    var peers = new BitSet();
    Stream.concat(messenger.slots.all().stream(), messenger.matcher.posted().stream())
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
    return messenger.departureOf(peer) != null;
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
                arrival.type.describe(arrival.bytes)
                    + " from "
                    + messenger.nameOf(arrival.channel.peer)
                    + " with tag "
                    + arrival.tag
                    + (arrival.context == request.context ? "" : ", on another communicator"))
        .toList();
  }

  private static int differences(PeerOperation request, Arrival arrival) {
    return (request.context == arrival.context ? 0 : 1)
        + (request.peer == Wildcard.ANY || request.peer == arrival.channel.peer ? 0 : 1)
        + (request.tag == Wildcard.ANY || request.tag == arrival.tag ? 0 : 1);
  }
}

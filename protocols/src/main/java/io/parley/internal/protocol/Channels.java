package io.parley.internal.protocol;

import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.match.LongMap;
import java.util.Arrays;
import java.util.stream.Stream;

/** An endpoint's channels by peer, made at first mention, and those of them that have a link. */
final class Channels {
  private final Messenger messenger;
  private final LongMap<Channel> byPeer = new LongMap<>();

  /** Replaced and never changed, since a poll may connect or disconnect. */
  private Channel[] linked = new Channel[0];

  Channels(Messenger messenger) {
    this.messenger = messenger;
  }

  Channel to(int peer) {
    Channel channel = byPeer.get(peer);
    if (channel == null) {
      channel = new Channel(messenger, peer);
      byPeer.put(peer, channel);
    }
    return channel;
  }

  /** Drops the channel to a peer that has gone. */
  void forget(Channel channel) {
    byPeer.remove(channel.peer);
    if (channel.isUsed()) {
      channel.tell(new ChannelActor.Stop());
    }
  }

  /** Those that have an actor. */
  Stream<Channel> used() {
    return byPeer.values().stream().filter(Channel::isUsed);
  }

  void poll() {
    for (Channel channel : linked) {
      channel.poll();
    }
  }

  boolean haveQueuedFrames() {
    for (Channel channel : linked) {
      if (channel.hasWork()) {
        return true;
      }
    }
    return false;
  }

  boolean areAnyOpen() {
    return linked.length > 0 || used().anyMatch(channel -> channel.unhandled > 0);
  }

  Link connect(Channel channel) throws LinkException {
    Link link = messenger.transport.connect(channel.peer);
    channel.link = link;
    linked = Arrays.copyOf(linked, linked.length + 1);
    linked[linked.length - 1] = channel;
    return link;
  }

  void disconnect(Channel channel) {
    messenger.noteActivity();
    if (channel.link != null) {
      channel.link.close();
      channel.link = null;
      linked = Arrays.stream(linked).filter(other -> other != channel).toArray(Channel[]::new);
    }
  }

  /** Stops all reading and writing, without the actors' help. */
  void abandon() {
    for (Channel channel : linked) {
      channel.inbox.end();
      channel.outbox.clear();
      channel.routes.close();
    }
    linked = new Channel[0];
  }
}

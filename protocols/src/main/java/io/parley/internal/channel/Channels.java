package io.parley.internal.channel;

import io.parley.internal.actor.Supervisor;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.OneSided;
import java.util.Arrays;

/** What an endpoint's channels share, and those of them that have a link to poll. */
public final class Channels {
  final Transport transport;
  final OneSided oneSided;
  final Supervisor supervisor;
  final long creditBytes;
  final boolean shortcut;
  final boolean crowded;

  /** Grows whenever a channel reads, writes, connects or disconnects. */
  long activity;

  /** Replaced and never changed, since a poll may connect or disconnect. */
  private Channel[] linked = new Channel[0];

  public Channels(
      Transport transport,
      OneSided oneSided,
      Supervisor supervisor,
      long creditBytes,
      boolean shortcut,
      boolean crowded) {
    this.transport = transport;
    this.oneSided = oneSided;
    this.supervisor = supervisor;
    this.creditBytes = creditBytes;
    this.shortcut = shortcut;
    this.crowded = crowded;
  }

  public void poll() {
    for (Channel channel : linked) {
      channel.poll();
    }
  }

  public long activity() {
    return activity;
  }

  public boolean haveFramesToWrite() {
    for (Channel channel : linked) {
      if (channel.behavior.hasFramesToWrite()) {
        return true;
      }
    }
    return false;
  }

  public boolean areAnyLinked() {
    return linked.length > 0;
  }

  /** After a crash: stops all reading and writing, without the actors' help. */
  public void abandon() {
    for (Channel channel : linked) {
      channel.reader.stop();
      channel.routes.close();
      channel.behavior = new ChannelActor.Failed(channel);
    }
    linked = new Channel[0];
  }

  Link connect(Channel channel) throws LinkException {
    Link link = transport.connect(channel.peer);
    linked = Arrays.copyOf(linked, linked.length + 1);
    linked[linked.length - 1] = channel;
    return link;
  }

  void disconnect(Channel channel, Link link) {
    activity++;
    channel.routes.close();
    link.close();
    linked = Arrays.stream(linked).filter(other -> other != channel).toArray(Channel[]::new);
  }
}

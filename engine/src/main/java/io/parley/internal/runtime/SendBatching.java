package io.parley.internal.runtime;

import io.parley.internal.net.Network;

/**
 * Decides when the bytes that network links have collected leave. They do whenever the endpoint is
 * driven, except in a burst of non-blocking sends to one peer, which then takes few system calls. A
 * {@link BurstFlusher} ends a burst that its caller does not. Used under the endpoint's lock.
 */
final class SendBatching {
  private final Network network;
  private final BurstFlusher flusher;

  /** Whom this call, and the one before it, started a non-blocking send to. */
  private int burstPeer = Driver.NO_BURST;

  private int lastBurstPeer = Driver.NO_BURST;

  private volatile boolean holding;

  SendBatching(Network network, BurstFlusher flusher) {
    this.flusher = flusher;
    this.network = network;
  }

  void noteBurst(int peer) {
    burstPeer = peer;
  }

  boolean isHolding() {
    return holding;
  }

  boolean holdsBytes() {
    return network.holdsBytes();
  }

  void push() {
    boolean holds =
        network.holdsBytes() && burstPeer != Driver.NO_BURST && burstPeer == lastBurstPeer;
    if (holds != holding) {
      holding = holds;
      if (holds) {
        flusher.noteHold();
      }
    }
    lastBurstPeer = burstPeer;
    burstPeer = Driver.NO_BURST;
    if (!holds && network.holdsBytes()) {
      network.push();
    }
  }
}

package io.parley.internal.runtime;

import io.parley.internal.net.Network;

/**
 * Decides when the bytes that network links have collected leave. They do whenever the endpoint is
 * driven, except in a burst of non-blocking sends to one peer, which then takes few system calls.
 * Used under the endpoint's lock.
 */
final class SendBatching {
  private final Network network;

  /** Whom this call, and the one before it, started a non-blocking send to. */
  private int burstPeer = Driver.NO_BURST;

  private int lastBurstPeer = Driver.NO_BURST;

  /** Read without the lock: only the thread that began a burst must see it. */
  private boolean holding;

  SendBatching(Network network) {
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
    holding = network.holdsBytes() && burstPeer != Driver.NO_BURST && burstPeer == lastBurstPeer;
    lastBurstPeer = burstPeer;
    burstPeer = Driver.NO_BURST;
    if (!holding && network.holdsBytes()) {
      network.push();
    }
  }
}

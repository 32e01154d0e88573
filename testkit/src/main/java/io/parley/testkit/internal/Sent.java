package io.parley.testkit.internal;

import io.parley.internal.engine.CallSite;
import io.parley.internal.protocol.Failure;
import io.parley.internal.protocol.Send;
import org.jspecify.annotations.Nullable;

/** One message of a run, as the ledger knows it. */
public final class Sent {
  final int from;
  final int to;
  final int tag;
  final String contents;
  final Send send;

  /** Null for a step of a collective. */
  final @Nullable CallSite site;

  /** What the buffer held at the start. Dropped once the send and the receive have been checked. */
  byte @Nullable [] bytes;

  int hops;
  int checksLeft = 2;
  boolean matched;
  boolean withdrawing;
  @Nullable CallSite receivedAt;
  @Nullable Failure failure;

  Sent(int from, Send send, @Nullable CallSite site) {
    this.from = from;
    this.to = send.peer();
    this.tag = send.tag();
    this.contents = send.type().describe(send.bytes());
    this.send = send;
    this.site = site;
  }

  public int from() {
    return from;
  }

  public int to() {
    return to;
  }

  public int tag() {
    return tag;
  }

  /** In bytes. */
  public long size() {
    return send.bytes();
  }

  /** The longest chain of its tag that ends with it, each received before the next was sent. */
  public int hops() {
    return hops;
  }

  String envelope() {
    return (site == null ? "collective #" : "tag ") + tag + ", " + contents;
  }

  @Override
  public String toString() {
    return "rank "
        + from
        + " -> rank "
        + to
        + ": "
        + envelope()
        + (site == null ? "" : "; " + site);
  }
}

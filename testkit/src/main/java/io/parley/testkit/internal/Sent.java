package io.parley.testkit.internal;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.request.Send;
import io.parley.internal.runtime.CallSite;
import org.jspecify.annotations.Nullable;

/** One message of a run, as the ledger knows it. */
public final class Sent {
  public final int from;
  public final int to;
  public final int tag;
  final String contents;
  final long context;

  /** In bytes. */
  public final long size;

  /** Null if it was written at once, and so needed no object. */
  final @Nullable Send send;

  /** Null for a step of a collective. */
  final @Nullable CallSite site;

  /** What the buffer held at the start. Dropped once the send and the receive have been checked. */
  byte @Nullable [] bytes;

  /** The longest chain of its tag that ends with it, each received before the next was sent. */
  public int hops;

  int checksLeft = 2;
  boolean matched;
  boolean withdrawing;
  @Nullable CallSite receivedAt;
  @Nullable Failure failure;

  Sent(int from, int to, long context, int tag, ElementType type, long size, @Nullable Send send) {
    this.from = from;
    this.to = to;
    this.context = context;
    this.tag = tag;
    this.size = size;
    this.contents = type.describe(size);
    this.send = send;
    this.site = Group.isInternal(context) ? null : CallSite.here();
  }

  long announcedId() {
    return send == null ? 0 : send.announcedId();
  }

  String envelope() {
    return (site == null ? "collective #" : "tag ") + tag + ", " + contents;
  }

  @Override
  public String toString() {
    return "rank %s -> rank %s: %s%s"
        .formatted(from, to, envelope(), site == null ? "" : "; " + site);
  }
}

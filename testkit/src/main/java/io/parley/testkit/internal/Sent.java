package io.parley.testkit.internal;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.ElementType;
import io.parley.internal.request.Send;
import io.parley.internal.runtime.CallSite;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** One message of a run, as the ledger knows it. */
public final class Sent implements Happening {
  private static final int MAX_VALUES_SHOWN = 8;

  public final int from;
  public final int to;
  public final int tag;
  private final ElementType type;
  final long context;

  /** In bytes. */
  public final long size;

  /** Null if it was written at once, and so needed no object, and once it has been checked. */
  @Nullable Send send;

  /** Null for a step of a collective. */
  final @Nullable CallSite site;

  /** What the buffer held at the start. Dropped once the send and the receive have been checked. */
  byte @Nullable [] bytes;

  /** The longest chain of its tag that ends with it, each received before the next was sent. */
  public int hops;

  /** What the buffer held, if a reader could take it in. */
  private byte @Nullable [] shown;

  int checksLeft = 2;
  boolean matched;
  boolean withdrawing;
  @Nullable CallSite receivedAt;
  @Nullable Failure failure;

  Sent(
      int from,
      int to,
      long context,
      int tag,
      ElementType type,
      long size,
      @Nullable Send send,
      @Nullable CallSite site) {
    this.from = from;
    this.to = to;
    this.context = context;
    this.tag = tag;
    this.size = size;
    this.type = type;
    this.send = send;
    this.site = site;
  }

  void remember(byte @Nullable [] payload) {
    bytes = payload;
    shown = site != null && size > 0 && type.count(size) <= MAX_VALUES_SHOWN ? payload : null;
  }

  /** As in "[1, 2]", for a short message of the program's. */
  Optional<String> values() {
    if (shown == null) {
      return Optional.empty();
    }
    var values = new StringJoiner(", ", "[", "]");
    for (ByteBuffer rest = ByteBuffer.wrap(shown).order(ByteOrder.nativeOrder());
        rest.remaining() >= type.bytes(); ) {
      values.add(
          switch (type) {
            case BYTE -> Byte.toString(rest.get());
            case SHORT -> Short.toString(rest.getShort());
            case CHAR -> describe(rest.getChar());
            case INT -> Integer.toString(rest.getInt());
            case LONG -> Long.toString(rest.getLong());
            case FLOAT -> Float.toString(rest.getFloat());
            case DOUBLE -> Double.toString(rest.getDouble());
          });
    }
    return Optional.of(values.toString());
  }

  /** Other characters could break a line or the diagram. */
  private static String describe(char value) {
    return Character.isLetterOrDigit(value) ? "'" + value + "'" : "U+%04X".formatted((int) value);
  }

  long announcedId() {
    return send == null ? 0 : send.announcedId();
  }

  String envelope() {
    return (site == null ? "collective #" : "tag ") + tag + ", " + type.describe(size);
  }

  @Override
  public String toString() {
    return "rank %s -> rank %s: %s%s"
        .formatted(from, to, envelope(), site == null ? "" : "; " + site);
  }
}

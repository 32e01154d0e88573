package io.parley.internal.request;

import io.parley.internal.wire.Backend;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses how a message travels, by its size and by what each side's memory allows. */
public record ProtocolTable(Tuning tuning) {
  /** Below this, a second handshake frame costs more than sharing the copy saves. */
  private static final long SPLIT_BYTES = 16 * 1024;

  /** How a matched announcement's bytes move. */
  public enum Protocol {
    STREAM,
    /** Streamed if a thread of the sender is waiting, and otherwise got. */
    STREAM_OR_GET,
    GET,
    PUT,
    /** The receiver gets one half while the sender puts the other, unless streams prove faster. */
    SPLIT
  }

  /** {@code readable} is the back end by which the receiver could get it instead, if any. */
  public boolean isEager(long bytes, @Nullable Backend readable) {
    return bytes <= tuning.eagerLimit()
        && (readable != Backend.MAPPED
            || bytes <= tuning.mappedEagerLimit()
            || tuning.rendezvous() != Tuning.Rendezvous.AUTO
            || tuning.crowded());
  }

  /** Whatever memory it lies in. */
  boolean isAlwaysEager(long bytes) {
    return isEager(bytes, Backend.MAPPED);
  }

  /** The sizes from which on an answer here may differ, ascending. */
  public List<Long> thresholds() {
    return Stream.of(tuning.eagerLimit() + 1, tuning.mappedEagerLimit() + 1, SPLIT_BYTES)
        .sorted()
        .toList();
  }

  /** Whether an announcement should offer the sender's memory. */
  public boolean offersGet() {
    return tuning.rendezvous() == Tuning.Rendezvous.AUTO
        || tuning.rendezvous() == Tuning.Rendezvous.GET;
  }

  /**
   * The protocol for a matched announcement.
   *
   * @param readable the back end by which the receiver can get, if any
   * @param writable the back end by which the sender can put, if any
   */
  public Protocol choose(long bytes, @Nullable Backend readable, @Nullable Backend writable) {
    return switch (tuning.rendezvous()) {
      case STREAM -> Protocol.STREAM;
      case GET -> readable == null ? Protocol.STREAM : Protocol.GET;
      case PUT -> writable == null ? Protocol.STREAM : Protocol.PUT;
      case AUTO -> fastest(bytes, readable, writable);
    };
  }

  /**
   * As {@link #choose}, for a receiver that is sending too. Its peer's core is then likely to be as
   * busy as its own, so the fewest copies win, unless the kernel would make them.
   */
  Protocol chooseInExchange(long bytes, @Nullable Backend readable, @Nullable Backend writable) {
    if (readable == null
        || readable == Backend.CMA
        || tuning.rendezvous() != Tuning.Rendezvous.AUTO) {
      return choose(bytes, readable, writable);
    }
    // A get leaves the source in the receiver's cache, from where the sender must win it back to
    // write again. After a put, only what the receiver reads crosses between the cores.
    return writable == Backend.MAPPED && !tuning.crowded() ? Protocol.PUT : Protocol.GET;
  }

  private Protocol fastest(long bytes, @Nullable Backend readable, @Nullable Backend writable) {
    if (readable == null) {
      return writable == null ? Protocol.STREAM : Protocol.PUT;
    }
    if (tuning.crowded()) {
      return Protocol.GET;
    }
    if (readable == Backend.CMA) {
      // Two cores copying through the link beat one core copying in the kernel.
      return writable == null ? Protocol.STREAM_OR_GET : Protocol.PUT;
    }
    return writable == null || bytes < SPLIT_BYTES ? Protocol.GET : Protocol.SPLIT;
  }
}

package io.parley.internal.link;

import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's way to its peers, itself included: it makes links, and knows who is still there.
 */
public interface Transport extends AutoCloseable {
  /** News of peers. Each may be told more than once. */
  interface Listener {
    /** The peer has made a link to this endpoint, whose end {@link #connect} returns. */
    void arrived(int peer);

    void departed(Departure departure);

    /** The transport keeps no record of this departed peer any more, nor should the endpoint. */
    default void forgotten(int peer) {}
  }

  /** Starts to connect. Called at most once for each peer. */
  Link connect(int peer) throws LinkException;

  /** How the peer went, if it is known to have gone. */
  @Nullable Departure departureOf(int peer);

  /** Whether the peer has said that it is shutting down, so that a broken link is no death. */
  default boolean isLeaving(int peer) {
    return false;
  }

  /** Whether the peer is known to have lived on after its link broke. */
  default boolean hasOutlivedLink(int peer) {
    return false;
  }

  /** If this endpoint has just been stopped for so long that peers give it up, a clause on that. */
  default @Nullable String ownSilence() {
    return null;
  }

  /** Whether this one's verdict on the peer is true, and every endpoint gets it. */
  default boolean sharesVerdictOn(int peer) {
    return true;
  }

  /** Whether the peer is a rank of the job that has not called {@code Parley.init()} yet. */
  default boolean isAbsent(int peer) {
    return false;
  }

  /** A peer that has no verdict so long after its link broke did not crash. */
  default long longestDetectionNs() {
    return 3_000_000_000L;
  }

  /** Whether data may pass between this endpoint and the peer by that back end. */
  default boolean allows(int peer, Backend backend) {
    return true;
  }

  /**
   * The peer's {@link Slots}, if it shares this host's memory with this endpoint. Endpoints that
   * can each reach one endpoint's can reach each other's.
   */
  default @Nullable MemorySegment slotsOf(int peer) {
    return null;
  }

  /** What wakes another endpoint that has slots, in case it sleeps while it waits for ours. */
  default Runnable wakerOf(int peer) {
    throw new UnsupportedOperationException("this transport has no slots");
  }

  /** For logs. */
  default String nameOf(int peer) {
    return "rank " + peer;
  }

  /** Alike for peers that share a host's memory, and only for those. */
  default long hostOf(int peer) {
    return 0;
  }

  /** Does periodic work and reports news. Never blocks. */
  void service(long nowNs, Listener listener);

  /** Tells every peer that this endpoint is dead, for a cause that follows "rank 3 ...". */
  void abort(String cause);

  /** Tells every peer that this endpoint left, unless it aborted, and releases everything. */
  @Override
  void close();
}

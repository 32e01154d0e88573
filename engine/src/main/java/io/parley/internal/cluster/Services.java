package io.parley.internal.cluster;

import io.parley.internal.group.Failure;
import io.parley.internal.lending.Lending;
import java.nio.ByteBuffer;
import java.util.Map;
import org.apache.pekko.util.ByteString;

/** What a node does for its application beyond groups. The rank of a job does none of it. */
public interface Services extends Lending.Offers {
  Services NONE = new Services() {};

  @Override
  default void honour(ByteBuffer claim, Lending.Borrower borrower) {
    borrower.deny(Failure.of("its owner offers nothing"));
  }

  /**
   * Answers a {@link ClusterNode#call}, on a virtual thread of its own.
   *
   * @throws Refusal for the caller
   */
  default ByteString answer(NodeId caller, ByteString request) {
    throw new Refusal("its node takes no calls");
  }

  /** Never blocks. */
  default void onVerdict(NodeId node) {}

  /** Refuses new work, and waits for what is under way, at most until {@link System#nanoTime}. */
  default void drain(long deadlineNs) {}

  /** The node has stopped. May be called twice. */
  default void close() {}

  default Map<String, Long> counters() {
    return Map.of();
  }
}

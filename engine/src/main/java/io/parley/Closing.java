package io.parley;

import io.parley.internal.agreement.Agreements;
import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.Subsets;
import io.parley.internal.group.Failure;
import io.parley.internal.membership.Membership;
import io.parley.internal.runtime.Endpoint;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What {@link Communicator#close} does. */
record Closing(
    Endpoint endpoint,
    Scope scope,
    Membership membership,
    Agreements agreements,
    Collectives collectives,
    Subsets subsets) {
  private static final Logger LOG = LoggerFactory.getLogger(Communicator.class);

  /** What the rank leaves, which depends on where the communicator came from. */
  enum Scope {
    /** It is a job's first. */
    JOB,
    /** It came from {@link Parley#join}. */
    GROUP,
    /** It was made from another. */
    COMMUNICATOR
  }

  void run() {
    if (scope == Scope.JOB) {
      endpoint.teardown().close();
    }
    endpoint.run(this::leave);
  }

  private void leave() {
    membership.close();
    agreements.close();
    subsets.close();
    if (scope == Scope.GROUP) {
      membership.stopReceiving();
      collectives.close(membership::announceLeaving);
    } else {
      collectives.close(() -> {});
    }
    Failure mismatch = collectives.unreportedMismatch();
    if (mismatch != null) {
      LOG.warn("No call was left to report that {}", mismatch.message());
    }
  }
}

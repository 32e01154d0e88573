package io.parley.internal.rdma.fabric;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Whether one peer has been reached. Providers connect, and pin their own pools, only at the first
 * transfer, so an open endpoint proves nothing. Until an empty batch has come back, no message is
 * trusted to the route.
 */
final class RouteProof {
  private enum State {
    UNTRIED,
    UNDER_WAY,
    GIVEN,
    FAILED
  }

  /** A route that works is proven in milliseconds, so its first message may as well wait. */
  private static final long PATIENCE_NS = 2_000_000_000;

  /** The ranks of a process share their device, and so one warning. */
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private final Runnable pollEnd;
  private final AtomicBoolean patient;
  private State state = State.UNTRIED;

  /**
   * {@code patient} is shared by an end's proofs: after one has kept it waiting in vain, none does.
   */
  RouteProof(Runnable pollEnd, AtomicBoolean patient) {
    this.pollEnd = pollEnd;
    this.patient = patient;
  }

  /** Returns whether this is the first call, after which the caller starts the batch. */
  boolean begin() {
    boolean first = state == State.UNTRIED;
    state = first ? State.UNDER_WAY : state;
    return first;
  }

  void await(Runnable advancePeer) {
    advancePeer.run();
    for (long startNs = System.nanoTime(); isUnderWay() && patient.get(); ) {
      if (System.nanoTime() - startNs > PATIENCE_NS) {
        patient.set(false);
        warn("a peer has not answered within 2 s; check that the device reaches it");
      }
      LockSupport.parkNanos(20_000);
      pollEnd.run();
      advancePeer.run();
    }
  }

  void end(@Nullable String problem) {
    if (isUnderWay()) {
      state = problem == null ? State.GIVEN : State.FAILED;
      if (problem != null) {
        warn(problem);
      }
    }
  }

  boolean isUnderWay() {
    return state == State.UNDER_WAY;
  }

  boolean isGiven() {
    return state == State.GIVEN;
  }

  private static void warn(String cause) {
    if (!WARNED.getAndSet(true)) {
      LoggerFactory.getLogger(LibfabricMemory.class)
          .warn(
              "RDMA does not work here, so messages are streamed through the link: {}.{}",
              cause,
              MemlockWarning.isLimited() ? " " + MemlockWarning.advice() : "");
    }
  }
}

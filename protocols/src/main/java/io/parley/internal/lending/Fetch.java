package io.parley.internal.lending;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Receive;
import org.jspecify.annotations.Nullable;

/** One fetch. It ends once the owner's verdict has come and the buffer is free. */
public final class Fetch extends Operation {
  final int owner;
  private final Lending lending;
  private final Layout claim;
  private final Layout into;
  private int tag;
  private @Nullable Receive receive;
  private boolean concluded;
  private @Nullable Failure problem;

  Fetch(Lending lending, int owner, Layout claim, Layout into) {
    this.lending = lending;
    this.owner = owner;
    this.claim = claim;
    this.into = into;
  }

  @Override
  public void start() {
    Failure obstacle = lending.obstacleTo(owner);
    if (obstacle != null) {
      end(obstacle);
      return;
    }
    tag = lending.enrol(this);
    lending.notify(owner, Lending.FETCH, tag, notice -> notice.put(claim.toArray()));
    Group pair = lending.pairWith(owner);
    var started =
        new Receive(lending.messenger, pair, into, ElementType.BYTE, pair.size() - 1, tag);
    started.useContext(Group.LENDING_CONTEXT);
    started.listen(_ -> received(started.failure()));
    receive = started;
    started.start();
  }

  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public String describe() {
    return "fetch of " + into.bytes() + " bytes";
  }

  /** Null if the owner vouches for the bytes. */
  void conclude(@Nullable Failure verdict) {
    if (!concluded) {
      concluded = true;
      // Bytes that were freed break the transfer, but the closed offer is the cause.
      boolean offerClosed = verdict != null && verdict.message().equals(Lending.NO_OFFER.message());
      problem = problem == null || offerClosed ? verdict : problem;
      boolean _ = verdict != null && receive != null && receive.cancel();
      endIfFree();
    }
  }

  private void received(@Nullable Failure failure) {
    receive = null;
    // A lost owner is the verdict's to name.
    if (failure != null && failure.kind() != Failure.Kind.PEER_FAILED && problem == null) {
      problem = Failure.of(failure.message());
      lending.notify(owner, Lending.CANCEL, tag, _ -> {});
    } else if (failure != null && concluded && problem == null) {
      problem = failure;
    }
    endIfFree();
  }

  private void endIfFree() {
    if (concluded && receive == null && !hasEnded()) {
      lending.retire(this, tag);
      end(problem);
    }
  }
}

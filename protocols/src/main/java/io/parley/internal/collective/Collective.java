package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.protocol.Failure;
import io.parley.internal.protocol.Group;
import io.parley.internal.protocol.Messenger;
import io.parley.internal.protocol.Operation;
import io.parley.internal.protocol.PeerOperation;
import io.parley.internal.protocol.Receive;
import io.parley.internal.protocol.Send;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a schedule. Its messages carry its sequence number in the group as their tag. */
public final class Collective extends Operation implements Operation.Listener {
  private final Collectives owner;
  private final Messenger messenger;
  private final Group group;
  private final String name;
  private final ElementType type;
  private final Schedule schedule;
  private final List<PeerOperation> round = new ArrayList<>();
  private int sequence;
  private int pending;
  private @Nullable Failure firstFailure;

  Collective(Collectives owner, String name, ElementType type, Schedule schedule) {
    this.owner = owner;
    this.messenger = owner.messenger;
    this.group = owner.group;
    this.name = name;
    this.type = type;
    this.schedule = schedule;
  }

  @Override
  public void start() {
    sequence = owner.enrol(this);
    advance();
  }

  /** The other ranks count on this one. */
  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public String describe() {
    return name;
  }

  @Override
  public void settled(Operation step) {
    Failure failure = step.failure();
    if (failure != null && firstFailure == null) {
      firstFailure = failure;
      messenger.defer(this::cancelRound);
    }
    if (--pending == 0) {
      messenger.defer(this::advance);
    }
  }

  /** Ends it as soon as its buffers are free. */
  void fail(Failure why) {
    if (firstFailure == null) {
      firstFailure = why;
      messenger.defer(this::cancelRound);
    }
  }

  private void cancelRound() {
    round.forEach(PeerOperation::cancel);
  }

  private void advance() {
    round.clear();
    // Held above zero while steps start, since one may end at once.
    pending = 1;
    while (firstFailure == null && !schedule.steps.isEmpty()) {
      switch (schedule.steps.remove()) {
        case Schedule.SendTo(int rank, Layout data) ->
            begin(new Send(messenger, group, data, type, rank, sequence, false));
        case Schedule.ReceiveFrom(int rank, Layout into) ->
            begin(new Receive(messenger, group, into, type, rank, sequence));
        case Schedule.Local(Runnable work) -> run(work);
        case Schedule.EndOfRound _ -> {
          if (pending > 1) {
            pending--;
            return;
          }
          round.clear();
        }
      }
    }
    if (--pending == 0) {
      owner.retire(this);
      if (schedule.borrowed != null) {
        owner.spareScratch.set(schedule.borrowed);
      }
      end(firstFailure);
    }
  }

  private void begin(PeerOperation step) {
    pending++;
    round.add(step);
    step.joinCollective(0, 0);
    step.listen(this);
    step.start();
  }

  private void run(Runnable work) {
    try {
      work.run();
    } catch (IllegalStateException _) {
      fail(Failure.of(Layout.CLOSED_ARENA));
    }
  }
}

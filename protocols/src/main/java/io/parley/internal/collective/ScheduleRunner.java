package io.parley.internal.collective;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.reduce.Combiner;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import io.parley.internal.request.Receive;
import io.parley.internal.request.Send;
import io.parley.internal.schedule.Schedule;
import io.parley.internal.schedule.Scratch;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs a schedule for one call at a time. {@link Plans} may keep it for further calls. */
final class ScheduleRunner implements Runner, Runnable, Operation.Listener, Receive.Judge {
  private final Collectives owner;
  private final Messenger messenger;
  private final Plan plan;
  private final Signature signature;
  private final Schedule schedule;

  /** What the schedule reads and writes: if it is kept, buffers of its own. */
  private final Layout data;

  private final Layout into;
  private final boolean kept;

  /** A kept schedule's receives from the last call, by step. */
  private final @Nullable Receive[] receives;

  private final List<PeerOperation> round = new ArrayList<>(2);
  private @Nullable Collective call;
  private int pending;
  private int idleTicks;

  ScheduleRunner(Plan plan, Scratch scratch, Layout data, Layout into, boolean kept) {
    this.owner = plan.owner;
    this.messenger = owner.messenger;
    this.plan = plan;
    this.signature = plan.signature;
    this.data = data;
    this.into = into;
    this.kept = kept;
    this.schedule =
        new Schedule(owner.group, owner.hosts, owner.table.segmentBytes(), scratch, plan.reduction);
    plan.planner.plan(plan, schedule, data, into);
    this.receives = new Receive[kept && schedule.isRepeatable() ? schedule.length() : 0];
  }

  boolean isIdle() {
    return call == null;
  }

  @Override
  public void start(Collective started) {
    call = started;
    if (kept && !started.hasFailed()) {
      copy(started, started.data, data);
    }
    run();
  }

  @Override
  public void cancel(Collective failed) {
    awaited().forEach(PeerOperation::cancel);
  }

  @Override
  public List<PeerOperation> awaited() {
    return round.stream().filter(step -> !step.hasEnded()).toList();
  }

  @Override
  public int tick(Collective running) {
    return ++idleTicks;
  }

  /** Starts steps until a round has to be waited for, or none is left. */
  @Override
  public void run() {
    Collective running = requireNonNull(call);
    round.clear();
    idleTicks = 0;
    // Held above zero while steps start, since one may end at once.
    pending = 1;
    boolean waits = false;
    for (Schedule.Step step; !waits && !running.hasFailed() && (step = schedule.next()) != null; ) {
      if (step instanceof Schedule.SendTo send) {
        send(running, send);
      } else if (step instanceof Schedule.ReceiveFrom receive) {
        receive(running, receive);
      } else if (step instanceof Schedule.CopyTo(Layout from, Layout to)) {
        copy(running, from, to);
      } else if (step instanceof Schedule.Continuation continuation) {
        expand(running, continuation);
      } else {
        waits = pending > 1;
      }
    }
    if (--pending == 0) {
      finish(running);
    } else {
      owner.noteWait();
    }
  }

  @Override
  public void settled(Operation step) {
    Collective running = requireNonNull(call);
    Failure failure = step.failure();
    if (failure != null) {
      running.giveUp(failure);
    } else if (step instanceof Receive receive) {
      checkOperator(running, receive.into());
    }
    if (--pending == 0) {
      messenger.defer(this);
    }
  }

  @Override
  public @Nullable Failure judge(Receive step, int sentCall, long sentCallBytes) {
    var expected = new Signature(step.call(), step.callBytes());
    var sent = new Signature(sentCall, sentCallBytes);
    long number = requireNonNull(call).number;
    return expected.agrees(sent)
        ? null
        : owner.mismatch(number, owner.group.rank(), expected, step.rank(), sent);
  }

  private void finish(Collective running) {
    if (kept && !running.hasFailed()) {
      copy(running, into, running.into);
    }
    call = null;
    if (!kept) {
      schedule.releaseScratch();
    } else if (running.hasFailed() || !schedule.isRepeatable()) {
      plan.runner = null;
    } else {
      schedule.rewind();
    }
    running.finish();
  }

  private void send(Collective running, Schedule.SendTo step) {
    Send unfinished =
        Send.startStandard(
            messenger,
            owner.group,
            step.data(),
            plan.type,
            step.rank(),
            Collectives.tagOf(running.number),
            signature.call(),
            sizeOf(step.pairBytes()));
    if (unfinished != null) {
      pending++;
      if (unfinished.hasEnded()) {
        settled(unfinished);
      } else {
        unfinished.listen(this);
        round.add(unfinished);
      }
    }
  }

  private void receive(Collective running, Schedule.ReceiveFrom step) {
    int tag = Collectives.tagOf(running.number);
    int index = schedule.position() - 1;
    Receive receive = index < receives.length ? receives[index] : null;
    if (receive != null && receive.isReusable()) {
      receive.reuse(step.into(), ElementType.BYTE, step.rank(), tag);
    } else {
      receive =
          new Receive(messenger, owner.group, step.into(), ElementType.BYTE, step.rank(), tag);
      receive.joinCollective(signature.call(), sizeOf(step.pairBytes()), this);
      receive.listen(this);
      if (index < receives.length) {
        receives[index] = receive;
      }
    }
    pending++;
    receive.start();
    if (!receive.hasEnded()) {
      round.add(receive);
    }
  }

  /** The signature's size in a step between two ranks that exchange so many bytes in all. */
  private long sizeOf(long pairBytes) {
    return pairBytes == Schedule.WHOLE_CALL || plan.kind.size != Kind.Size.BY_PAIR
        ? signature.size()
        : signature.withBytes(pairBytes).size();
  }

  private static void copy(Collective running, Layout from, Layout to) {
    try {
      from.copyTo(to);
      checkOperator(running, to);
    } catch (IllegalStateException _) {
      running.giveUp(Failure.of(Layout.CLOSED_ARENA));
    }
  }

  private void expand(Collective running, Schedule.Continuation continuation) {
    try {
      schedule.expand(continuation);
    } catch (OutOfMemoryError exhausted) {
      running.giveUp(Failure.of("there is not enough memory", exhausted));
    }
  }

  private static void checkOperator(Collective running, Layout filled) {
    Throwable thrown = filled instanceof Combiner combiner ? combiner.thrown() : null;
    if (thrown != null) {
      running.giveUp(Failure.of("the operator threw " + thrown, thrown));
    }
  }
}

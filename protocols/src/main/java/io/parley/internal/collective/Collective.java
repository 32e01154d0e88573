package io.parley.internal.collective;

import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.protocol.Failure;
import io.parley.internal.protocol.Messenger;
import io.parley.internal.protocol.Operation;
import io.parley.internal.protocol.PeerOperation;
import io.parley.internal.protocol.Receive;
import io.parley.internal.protocol.Send;
import io.parley.internal.reduce.Combiner;
import io.parley.internal.reduce.Reduction;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Runs a schedule. Its messages carry its number in the group as their tag. */
public final class Collective extends Operation implements Operation.Listener, Receive.Judge {
  final Signature signature;
  long number;
  private final Collectives owner;
  private final Messenger messenger;
  private final Kind kind;
  private final ElementType type;
  private final Schedule schedule;
  private final Consumer<Schedule> planner;
  private final List<PeerOperation> round = new ArrayList<>(2);
  private int pending;
  private int idleTicks;
  private @Nullable Failure firstFailure;

  Collective(
      Collectives owner,
      Kind kind,
      Signature signature,
      ElementType type,
      @Nullable Reduction reduction,
      Consumer<Schedule> planner) {
    this.owner = owner;
    this.messenger = owner.messenger;
    this.kind = kind;
    this.signature = signature;
    this.type = type;
    this.planner = planner;
    this.schedule = new Schedule(owner.group, owner.table.segmentBytes(), owner.scratch, reduction);
  }

  @Override
  public void start() {
    messenger.observer().startedCollective(this);
    owner.enrol(this);
    planner.accept(schedule);
    advance();
  }

  /** The other ranks count on this one. */
  @Override
  public boolean cancel() {
    return false;
  }

  @Override
  public void abandon() {
    if (!hasEnded()) {
      giveUp(Failure.CANCELLED);
    }
  }

  @Override
  public String describe() {
    return kind.label;
  }

  @Override
  public List<PeerOperation> awaited() {
    return round.stream().filter(step -> !step.hasEnded()).toList();
  }

  @Override
  public void settled(Operation step) {
    Failure failure = step.failure();
    if (failure != null) {
      giveUp(failure);
    } else if (step instanceof Receive receive) {
      checkOperator(receive.into());
    }
    if (--pending == 0) {
      messenger.defer(this::advance);
    }
  }

  @Override
  public @Nullable Failure judge(Receive step, int call, long callBytes) {
    var expected = new Signature(step.call(), step.callBytes());
    var sent = new Signature(call, callBytes);
    return expected.agrees(sent)
        ? null
        : owner.mismatch(number, owner.group.rank(), expected, step.rank(), sent);
  }

  /** Ends it as soon as its buffers are free. */
  void fail(Failure why) {
    if (firstFailure == null) {
      firstFailure = why;
      messenger.defer(() -> List.copyOf(round).forEach(PeerOperation::cancel));
    }
  }

  /** A round that lasts from one tick to the next may be waiting for a rank in another call. */
  void tick() {
    if (awaitsTicks() && ++idleTicks == 2) {
      awaited().stream()
          .mapToInt(PeerOperation::peer)
          .distinct()
          .forEach(peer -> owner.tellCall(peer, this));
    }
  }

  boolean awaitsTicks() {
    return idleTicks < 2 && firstFailure == null;
  }

  private void giveUp(Failure why) {
    if (firstFailure == null) {
      fail(why);
      owner.spreadFailure(this, why);
    }
  }

  private void advance() {
    round.clear();
    idleTicks = 0;
    // Held above zero while steps start, since one may end at once.
    pending = 1;
    for (Schedule.Step step; firstFailure == null && (step = schedule.next()) != null; ) {
      if (step instanceof Schedule.SendTo send) {
        send(send);
      } else if (step instanceof Schedule.ReceiveFrom receive) {
        receive(receive);
      } else if (!(step instanceof Schedule.EndOfRound)) {
        runLocally(step);
      } else if (pending > 1) {
        break;
      } else {
        round.clear();
      }
    }
    if (--pending == 0) {
      schedule.releaseScratch();
      owner.retire(this, firstFailure);
      end(firstFailure);
    } else {
      owner.noteWait();
    }
  }

  private void send(Schedule.SendTo step) {
    Send unfinished =
        Send.startStep(
            messenger,
            owner.group,
            step.data(),
            type,
            step.rank(),
            tag(),
            signature.call(),
            sizeOf(step.pairBytes()));
    if (unfinished != null) {
      follow(unfinished);
    }
  }

  private void receive(Schedule.ReceiveFrom step) {
    var receive =
        new Receive(messenger, owner.group, step.into(), ElementType.BYTE, step.rank(), tag());
    receive.joinCollective(signature.call(), sizeOf(step.pairBytes()), this);
    receive.start();
    follow(receive);
  }

  private void follow(PeerOperation started) {
    pending++;
    if (started.hasEnded()) {
      settled(started);
    } else {
      round.add(started);
      started.listen(this);
    }
  }

  private void runLocally(Schedule.Step step) {
    try {
      if (step instanceof Schedule.CopyTo(Layout from, Layout to)) {
        from.copyTo(to);
        checkOperator(to);
      } else if (step instanceof Schedule.Continuation continuation) {
        schedule.expand(continuation);
      }
    } catch (IllegalStateException _) {
      giveUp(Failure.of(Layout.CLOSED_ARENA));
    } catch (OutOfMemoryError exhausted) {
      giveUp(Failure.of("there is not enough memory", exhausted));
    }
  }

  private void checkOperator(Layout filled) {
    Throwable thrown = filled instanceof Combiner combiner ? combiner.thrown() : null;
    if (thrown != null) {
      giveUp(Failure.of("the operator threw " + thrown, thrown));
    }
  }

  private int tag() {
    return Collectives.tagOf(number);
  }

  private long sizeOf(long pairBytes) {
    return pairBytes == Schedule.WHOLE_CALL || kind.size != Kind.Size.BY_PAIR
        ? signature.size()
        : signature.withBytes(pairBytes).size();
  }
}

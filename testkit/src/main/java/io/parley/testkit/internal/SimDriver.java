package io.parley.testkit.internal;

import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import io.parley.internal.runtime.Driver;
import io.parley.internal.runtime.Mailboxes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/**
 * Drives one simulated rank, a step at a time: a poll, or one message of one mailbox. A rank that
 * has nothing to do takes no steps until something wakes it, which is how a deadlock shows.
 */
final class SimDriver implements Driver {
  final int rank;
  final Task task;
  final long thinkingNs;
  final List<Strand> strands = new ArrayList<>();
  private final Run run;
  private final Timeline timeline;
  private final Scheduler scheduler;
  private final long stepNs;
  private final List<Runnable> ready = new ArrayList<>();
  private boolean stepDue;
  private boolean alarmSet;

  /** Whether a poll has found nothing to do, and nothing has happened since. */
  private boolean idle;

  private boolean stopped;
  private boolean killed;
  private boolean doomed;
  private long stepsToLive = Long.MAX_VALUE;
  private long callsToLive = Long.MAX_VALUE;

  @SuppressWarnings("NullAway.Init") // By start.
  private Messenger messenger;

  @SuppressWarnings("NullAway.Init")
  private Mailboxes mailboxes;

  SimDriver(Run run, int rank) {
    this.run = run;
    this.rank = rank;
    this.timeline = run.timeline;
    this.scheduler = run.scheduler;
    this.task = new Task(timeline, rank, Task.RANK);
    this.thinkingNs = task.traits.oneOf(100, 2_000, 50_000);
    this.stepNs = task.traits.oneOf(50, 200, 2_000);
  }

  @Override
  public void start(Messenger driven, Mailboxes queue) {
    messenger = driven;
    mailboxes = queue;
  }

  @Override
  public void enter() {
    if (run.isLive()) {
      callsToLive--;
      age();
      scheduler.current();
      if (task.isCalm() || task.oneIn(3) || timeline.isHeld(task)) {
        scheduler.pause();
      }
    }
  }

  @Override
  public void leave() {
    if (run.isLive()) {
      wake();
    }
  }

  @Override
  public void poll() {
    scheduler.poll();
  }

  @Override
  public boolean await(Operation operation, long timeoutNs) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    return scheduler.await(operation::isSettled, operation, timeoutNs);
  }

  @Override
  public boolean awaitCondition(BooleanSupplier condition, long timeoutNs) {
    return scheduler.awaitInternally(condition, timeoutNs);
  }

  @Override
  public void noteWork() {
    idle = false;
  }

  @Override
  public long nowNs() {
    return timeline.nowNs();
  }

  @Override
  public boolean isAttended() {
    return strands.stream().anyMatch(strand -> strand.awaited != null);
  }

  @Override
  public void callBack(Runnable callback) {
    spawn("callback", callback);
  }

  @Override
  public <T> CompletableFuture<T> newFuture() {
    return new SimFuture<>(scheduler, this::callBack);
  }

  @Override
  public void stop() {
    stopped = true;
    ready.forEach(mailboxes::execute);
    ready.clear();
  }

  void spawn(String role, Runnable code) {
    strands.add(scheduler.spawn(this, "simulated-rank-" + rank + "-" + role, code));
  }

  void finished(Strand strand) {
    strands.remove(strand);
    checkStrands();
  }

  void checkStrands() {
    strands.forEach(scheduler::check);
  }

  void wake() {
    idle = false;
    stepSoon();
  }

  void killSometime() {
    doomed = true;
    // Steps reach every state of the engine, but seldom the moment between two calls.
    if (task.traits.oneIn(2)) {
      stepsToLive = task.traits.anyScale(11);
    } else {
      callsToLive = 1L + task.traits.below(task.traits.oneOf(4, 12, 40, 400));
    }
  }

  boolean isDoomed() {
    return doomed;
  }

  boolean isKilled() {
    return killed;
  }

  void kill() {
    if (!killed && !stopped) {
      killed = true;
      run.killed(rank);
      checkStrands();
    }
  }

  private void age() {
    if (--stepsToLive <= 0 || callsToLive <= 0) {
      kill();
    }
  }

  private void stepSoon() {
    if (!stepDue) {
      stepDue = true;
      task.soon(stepNs, this::step);
    }
  }

  private void step() {
    stepDue = false;
    age();
    if (killed || stopped) {
      return;
    }
    long before = messenger.activity();
    collectMailboxes();
    if (ready.isEmpty() || (!idle && task.oneIn(4))) {
      if (!messenger.runDeferred()) {
        idle = true;
        messenger.service(timeline.nowNs());
        // A poll skips a channel whose mailbox is not empty, so only one without any proves
        // idleness. The service may just have sent a notice.
        collectMailboxes();
        idle &= ready.isEmpty();
        messenger.poll();
      }
    } else {
      Mailboxes.run(ready.remove(task.below(ready.size())));
    }
    if (messenger.activity() != before) {
      idle = false;
      scheduler.noteActivity();
    }
    Throwable bug = messenger.supervisor.crashCause();
    if (bug != null) {
      scheduler.fail(Problem.thrown("Parley's engine failed on rank " + rank + ": " + bug, bug));
    }
    collectMailboxes();
    if (!idle || !ready.isEmpty()) {
      stepSoon();
    } else if (!alarmSet && messenger.contexts.awaitTicks()) {
      alarmSet = true;
      timeline.setAlarm(
          task,
          messenger.tuning.collectives().patienceNs() * (1 + task.below(2)),
          () -> {
            alarmSet = false;
            wake();
          });
    }
    checkStrands();
  }

  private void collectMailboxes() {
    for (Runnable mailbox; (mailbox = mailboxes.poll()) != null; ) {
      ready.add(mailbox);
    }
  }
}

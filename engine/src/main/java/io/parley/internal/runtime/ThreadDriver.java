package io.parley.internal.runtime;

import io.parley.internal.host.WakingTransport;
import io.parley.internal.net.Network;
import io.parley.internal.reduce.Reduction;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An endpoint's lock, and the work that whoever holds it does: polling, and running the actors. A
 * {@link WaitStrategy} has waiting callers take their turns, and a {@link ProgressThread} takes
 * over when none does.
 */
public final class ThreadDriver implements Driver {
  /** How long a caller polls in vain before it lets go of the lock. */
  private static final long SPIN_NS = 30_000;

  /** A long transfer must not keep its caller from seeing an interrupt or a timeout. */
  private static final long LONGEST_HOLD_NS = 300_000;

  /** Reading the clock costs several polls. */
  private static final int POLLS_PER_CLOCK_READ = 32;

  private final EndpointLock lock = new EndpointLock();
  private final StrayInterrupts interrupts = new StrayInterrupts();
  private final @Nullable SendBatching batching;
  private final BurstFlusher flusher;
  private final ProgressThread progress;
  private final WaitStrategy waiting;

  /** Whether leaving the lock has anything to do. Whoever makes such work sets it. */
  private final AtomicBoolean workDue = new AtomicBoolean(true);

  private volatile boolean serviceDue = true;
  private volatile boolean stopped;

  @SuppressWarnings("NullAway.Init") // By start.
  private Messenger messenger;

  @SuppressWarnings("NullAway.Init")
  private Mailboxes mailboxes;

  public ThreadDriver(String name, WakingTransport transport, boolean crowded) {
    Network network = transport.network();
    this.flusher = new BurstFlusher(name + "-flush", this::endBurst);
    this.batching = network == null ? null : new SendBatching(network, flusher);
    this.progress = new ProgressThread(name, this, transport.doorbell());
    this.waiting = new WaitStrategy(this, progress, crowded);
  }

  @Override
  public void start(Messenger driven, Mailboxes ready) {
    messenger = driven;
    mailboxes = ready;
    ready.whenReady(this::noteWork);
    progress.start();
  }

  @Override
  public void enter() {
    refuseOperators();
    lock.lock();
    interrupts.mark();
  }

  @Override
  public void leave() {
    try {
      if (workDue.getOpaque() && !stopped) {
        drive(false);
      }
    } finally {
      unlock();
    }
  }

  @Override
  public void noteWork() {
    workDue.setOpaque(true);
  }

  @Override
  public void spin(Operation operation) {
    if (!operation.isSettled() && !stopped) {
      pollFor(operation, waiting.maySpin() ? SPIN_NS : 0);
    }
  }

  @Override
  public void noteBurst(int peer) {
    if (batching != null) {
      batching.noteBurst(peer);
    }
  }

  @Override
  public void endBurst() {
    if (batching != null && batching.isHolding()) {
      enter();
      leave();
    }
  }

  @Override
  public void poll() {
    waiting.poll();
  }

  @Override
  public boolean await(Operation operation, long timeoutNs) throws InterruptedException {
    return operation.isSettled() || waiting.await(operation, timeoutNs);
  }

  @Override
  public boolean awaitCondition(BooleanSupplier condition, long timeoutNs) {
    return waiting.awaitCondition(condition, timeoutNs);
  }

  @Override
  public void watchWith(WaitObserver watch) {
    waiting.watchWith(watch);
  }

  @Override
  public void handOver() {
    progress.takeOver();
  }

  @Override
  public void pause() {
    Thread.onSpinWait();
  }

  @Override
  public long nowNs() {
    return System.nanoTime();
  }

  @Override
  public boolean isAttended() {
    return progress.hasParkedCallers() || !progress.isCurrentThread();
  }

  @Override
  public void callBack(Runnable task) {
    Thread.ofVirtual().name("parley-callback").start(task);
  }

  @Override
  public void stop() {
    lock.lock();
    try {
      stopped = true;
    } finally {
      lock.unlock();
    }
    progress.stop();
    flusher.stop();
  }

  /**
   * Takes a turn at driving, unless another thread has the lock or wants it for a call. With an
   * operation, it polls until that is settled or it has been idle for so long.
   *
   * @return whether anything moved
   */
  boolean tryToDrive(@Nullable Operation operation, long spinNs) {
    refuseOperators();
    if (lock.isWanted() || !tryLock()) {
      return false;
    }
    try {
      long before = messenger.activity();
      pollFor(operation, Math.min(spinNs, SPIN_NS));
      return messenger.activity() != before;
    } finally {
      unlock();
    }
  }

  /** Fails once the driver has stopped. */
  boolean tryLock() {
    if (!lock.tryLock()) {
      return false;
    }
    interrupts.mark();
    if (stopped) {
      unlock();
      return false;
    }
    return true;
  }

  void unlock() {
    interrupts.dropStray();
    lock.unlock();
  }

  boolean isLocked() {
    return lock.isLocked();
  }

  /** Whoever drives next does the periodic work too. */
  void requestService() {
    serviceDue = true;
    noteWork();
  }

  /** Under the lock: polls once, and returns whether anything moved. */
  boolean driveOnce() {
    long before = messenger.activity();
    drive(true);
    return messenger.activity() != before;
  }

  /** Under the lock: whether there is work that no doorbell announces. */
  boolean needsPolling() {
    return messenger.needsPolling() || (batching != null && batching.holdsBytes());
  }

  private void pollFor(@Nullable Operation operation, long spinNs) {
    drive(true);
    if (operation == null || spinNs <= 0 || pollSome(operation)) {
      return;
    }
    long startNs = System.nanoTime();
    long busyNs = startNs;
    for (long seen = messenger.activity(); !pollSome(operation); seen = messenger.activity()) {
      long nowNs = System.nanoTime();
      busyNs = messenger.activity() == seen ? busyNs : nowNs;
      if (nowNs - busyNs > spinNs || nowNs - startNs > LONGEST_HOLD_NS) {
        return;
      }
    }
  }

  /** Returns whether to stop: the operation is settled, or another thread has a call to make. */
  private boolean pollSome(Operation operation) {
    for (int i = 0; i < POLLS_PER_CLOCK_READ && !operation.isSettled(); i++) {
      drive(true);
    }
    return operation.isSettled() || lock.isWanted();
  }

  private void drive(boolean polling) {
    try {
      if (polling) {
        messenger.poll();
      }
      if (workDue.getOpaque()) {
        doWork();
      }
    } catch (RuntimeException | Error bug) {
      requestService(); // It finishes a crash that a full heap cuts short.
      messenger.supervisor.crash(bug);
    }
  }

  private void doWork() {
    if (serviceDue) {
      serviceDue = false;
      messenger.service(System.nanoTime());
      messenger.poll();
    }
    do {
      // Any write may leave bytes in a network link, so there the flag stays set.
      workDue.setOpaque(batching != null);
      mailboxes.drain();
    } while (messenger.runDeferred());
    if (batching != null) {
      batching.push();
    }
    progress.noteDriver();
  }

  private void refuseOperators() {
    if (lock.isHeldByCurrentThread()) {
      Reduction.Custom.refuseCallFromOperator();
    }
  }
}

package io.parley.internal.engine;

import io.parley.internal.hang.HangWatch;
import io.parley.internal.link.Doorbell;
import io.parley.internal.protocol.Messenger;
import io.parley.internal.protocol.Operation;
import io.parley.internal.reduce.Reduction;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The waiting thread drives the endpoint: it spins, then yields, then parks. A background thread
 * takes over whenever no caller has driven for a moment, and sleeps on the doorbell when idle.
 */
@SuppressWarnings("ThreadPriorityCheck") // Yielding only shortens waits; nothing depends on it.
public final class ThreadDriver implements Driver {
  private static final long SPIN_NS = 30_000;
  private static final long YIELD_NS = 3_000_000;
  private static final int POLLS_PER_LOCK = 8;

  /** A spinning caller reads the links in a loop of their own, and so sees an arrival sooner. */
  private static final int READS_PER_POLL = 16;

  /** A yield in this range ran another thread, but no busy one. */
  private static final long SHORTEST_TURN_NS = 2_500;

  private static final long LONGEST_TURN_NS = 200_000;

  /** How often the background thread looks whether callers are still active. */
  private static final long TICK_NS = 1_000_000;

  /** Each look takes a driving caller's core for a moment, so they then grow this far apart. */
  private static final long LONGEST_TICK_NS = 4 * TICK_NS;

  private static final long BACKGROUND_YIELD_NS = 50_000;

  /**
   * How long the background thread works before it offers its core. The kernel would let it keep
   * the application's actors waiting for milliseconds.
   */
  private static final long BACKGROUND_TURN_NS = 300_000;

  private static final long FIRST_SLEEP_NS = 50_000;
  private static final long LONGEST_SLEEP_NS = 100_000_000;

  private final ReentrantLock lock = new ReentrantLock();
  private final StrayInterrupts interrupts = new StrayInterrupts();
  private final Doorbell doorbell;
  private final boolean crowded;
  private final Thread background;

  /** Set under the lock by every call and poll; cleared by the background thread at each tick. */
  private final AtomicBoolean callerActive = new AtomicBoolean();

  private volatile boolean serviceDue = true;
  private volatile boolean backgroundAsleep;
  private volatile boolean stopped;
  private volatile @Nullable HangWatch hangWatch;
  private int parkedCallers;

  /**
   * Whether the last yield seemed to run a peer, which spinning would only keep waiting. A hint.
   */
  private boolean sharesCore;

  /** Whom this call, and the one before it, started a send to. */
  private int burstPeer = NO_BURST;

  private int lastBurstPeer = NO_BURST;

  /** Read without the lock: only the thread that began a burst must see it. */
  private boolean holding;

  @SuppressWarnings("NullAway.Init") // By start.
  private Messenger messenger;

  @SuppressWarnings("NullAway.Init")
  private Mailboxes mailboxes;

  public ThreadDriver(String name, Doorbell doorbell, boolean crowded) {
    this.doorbell = doorbell;
    this.crowded = crowded;
    this.background = Thread.ofPlatform().name(name).daemon().unstarted(this::outlastFullHeaps);
  }

  @Override
  public void start(Messenger driven, Mailboxes ready) {
    messenger = driven;
    mailboxes = ready;
    // The first sleep initialises classes, which a full heap would leave unusable for good.
    boolean _ = doorbell.sleep(1);
    background.start();
  }

  @Override
  @SuppressWarnings("LockNotBeforeTry") // Paired with leave.
  public void enter() {
    refuseOperators();
    lock.lock();
    interrupts.mark();
  }

  @Override
  public void leave() {
    try {
      if (!stopped) {
        drive(serviceDue ? 1 : 0);
        noteCaller();
        burstPeer = NO_BURST;
      }
    } finally {
      interrupts.dropStray();
      lock.unlock();
    }
  }

  @Override
  public void noteBurst(int peer) {
    burstPeer = peer;
  }

  @Override
  public void endBurst() {
    if (holding) {
      enter();
      leave();
    }
  }

  @Override
  public void poll() {
    if (!HeapReserve.holdsBack(true) && !pollFor(null, 1) && crowded) {
      Thread.yield();
    }
  }

  @Override
  public boolean await(Operation operation, long timeoutNs) throws InterruptedException {
    // A virtual thread that spins keeps others from its carrier.
    boolean spinning = !crowded && !sharesCore && !Thread.currentThread().isVirtual();
    int polls = spinning ? POLLS_PER_LOCK : 1;
    pollFor(operation, polls);
    if (operation.isSettled()) {
      return true;
    }
    long startNs = System.nanoTime();
    HangWatch consulted = null;
    boolean parked = false;
    try {
      for (long busyNs = startNs; ; ) {
        boolean moved = !(parked && HeapReserve.holdsBack(true)) && pollFor(operation, polls);
        if (operation.isSettled()) {
          return true;
        }
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        long nowNs = System.nanoTime();
        long leftNs = timeoutNs - (nowNs - startNs);
        if (leftNs <= 0) {
          return false;
        } else if (moved) {
          busyNs = nowNs;
        } else if (nowNs - busyNs > YIELD_NS) {
          HangWatch watch = hangWatch;
          parked = true;
          try {
            if (watch != null
                && nowNs - startNs >= watch.periodNs
                && !HeapReserve.holdsBack(true)) {
              consulted = watch;
              watch.look(operation, timeoutNs != FOREVER, startNs);
            }
            park(operation, watch == null ? leftNs : Math.min(leftNs, watch.periodNs));
          } catch (OutOfMemoryError _) {
            // The operation still owns its buffer, so the wait must go on.
            LockSupport.parkNanos(LONGEST_TICK_NS);
          }
        } else if (!spinning || nowNs - busyNs > SPIN_NS) {
          Thread.yield();
          long turnNs = System.nanoTime() - nowNs;
          sharesCore = turnNs > SHORTEST_TURN_NS && turnNs < LONGEST_TURN_NS;
        }
      }
    } finally {
      if (consulted != null) {
        consulted.stopWaiting();
      }
    }
  }

  @Override
  public void watchWith(HangWatch watch) {
    hangWatch = watch;
  }

  @Override
  public boolean awaitCondition(BooleanSupplier condition, long timeoutNs) {
    boolean interrupted = false;
    boolean holds;
    long startNs = System.nanoTime();
    while (true) {
      serviceDue = true;
      boolean moved = pollFor(null, 1);
      enter();
      try {
        holds = condition.getAsBoolean();
      } finally {
        leave();
      }
      long waitedNs = System.nanoTime() - startNs;
      if (holds || waitedNs > timeoutNs) {
        break;
      }
      interrupted |= Thread.interrupted();
      LockSupport.parkNanos(moved ? 0 : Math.min(waitedNs / 8, TICK_NS));
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    return holds;
  }

  @Override
  public void handOver() {
    callerActive.set(false);
    LockSupport.unpark(background);
  }

  @Override
  public boolean isAttended() {
    return parkedCallers > 0 || Thread.currentThread() != background;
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
      doorbell.ring();
    } finally {
      lock.unlock();
    }
    LockSupport.unpark(background);
    Threads.joinUninterruptibly(background);
  }

  /**
   * Polls until the operation is settled or so many polls were in vain. Returns whether anything
   * moved.
   */
  private boolean pollFor(@Nullable Operation operation, int polls) {
    refuseOperators();
    // Threads with a call to make come first; a waiter can always poll later.
    if (lock.hasQueuedThreads() || !lock.tryLock()) {
      return false;
    }
    interrupts.mark();
    try {
      if (stopped) {
        return false;
      }
      long before = messenger.activity();
      for (int i = 0; i < polls && (operation == null || !operation.isSettled()); i++) {
        // The first also sends on what was held back.
        drive(i == 0 ? 1 : READS_PER_POLL);
      }
      noteCaller();
      return messenger.activity() != before;
    } finally {
      interrupts.dropStray();
      lock.unlock();
    }
  }

  private void refuseOperators() {
    if (lock.isHeldByCurrentThread()) {
      Reduction.Custom.refuseCallFromOperator();
    }
  }

  private void drive(int reads) {
    try {
      if (reads > 0) {
        if (serviceDue) {
          serviceDue = false;
          messenger.service(System.nanoTime());
        }
        messenger.poll(reads);
      }
      do {
        mailboxes.drain();
      } while (messenger.runDeferred());
      if (messenger.holdsBytes() || lastBurstPeer != NO_BURST) {
        push();
      }
    } catch (RuntimeException | Error bug) {
      serviceDue = true; // It finishes a crash that a full heap cuts short.
      messenger.crash(bug);
    }
  }

  private void push() {
    holding = burstPeer != NO_BURST && burstPeer == lastBurstPeer;
    lastBurstPeer = burstPeer;
    if (!holding) {
      messenger.push();
    }
  }

  private void noteCaller() {
    if (!callerActive.getOpaque()) {
      callerActive.setOpaque(true);
    }
    // Awake, it will finish what this caller leaves behind.
    if (backgroundAsleep) {
      backgroundAsleep = false;
      doorbell.ring();
    }
  }

  private void park(Operation operation, long timeoutNs) {
    Thread caller = Thread.currentThread();
    Operation.Listener wake = _ -> LockSupport.unpark(caller);
    lock.lock();
    try {
      operation.listen(wake);
      parkedCallers++;
      callerActive.set(false);
    } finally {
      lock.unlock();
    }
    LockSupport.unpark(background);
    if (!operation.isSettled()) {
      LockSupport.parkNanos(operation, timeoutNs);
    }
    lock.lock();
    try {
      operation.unlisten(wake);
      parkedCallers--;
    } finally {
      lock.unlock();
    }
  }

  private void outlastFullHeaps() {
    while (!stopped) {
      try {
        driveInBackground();
      } catch (OutOfMemoryError _) {
        // It struck in sleeping, or drive has taken it as the rank's failure.
        serviceDue = true;
        LockSupport.parkNanos(LONGEST_TICK_NS);
      }
    }
  }

  private void driveInBackground() {
    long busyNs = System.nanoTime();
    long turnBeganNs = busyNs;
    long tickNs = TICK_NS;
    long sleepNs = FIRST_SLEEP_NS;
    while (!stopped) {
      Thread.interrupted(); // A stray interrupt would turn every sleep into a spin.
      if (HeapReserve.holdsBack(parkedCallers > 0)
          || callerActive.getAndSet(false)
          || !lock.tryLock()) {
        serviceDue = true;
        tickNs = Math.clamp(lock.isLocked() ? 2 * tickNs : tickNs / 2, TICK_NS, LONGEST_TICK_NS);
        LockSupport.parkNanos(tickNs);
        continue;
      }
      tickNs = TICK_NS;
      boolean sleepy = System.nanoTime() - busyNs > BACKGROUND_YIELD_NS;
      boolean moved;
      try {
        if (sleepy) {
          doorbell.arm();
          serviceDue = true;
        }
        long before = messenger.activity();
        drive(1);
        moved = messenger.activity() != before;
        backgroundAsleep = sleepy && !moved;
        sleepNs = Math.min(sleepNs, messenger.needsPolling() ? TICK_NS : LONGEST_SLEEP_NS);
      } finally {
        lock.unlock();
      }
      if (moved) {
        busyNs = System.nanoTime();
        sleepNs = FIRST_SLEEP_NS;
        if (busyNs - turnBeganNs < BACKGROUND_TURN_NS) {
          continue;
        }
        Thread.yield();
      } else if (sleepy && !stopped) {
        sleepNs = doorbell.sleep(sleepNs) ? FIRST_SLEEP_NS : 4 * sleepNs;
        backgroundAsleep = false;
      } else {
        Thread.yield();
      }
      turnBeganNs = System.nanoTime();
    }
  }
}

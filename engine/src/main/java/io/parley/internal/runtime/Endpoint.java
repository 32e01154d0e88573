package io.parley.internal.runtime;

import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.SlotPool;
import io.parley.internal.group.Group;
import io.parley.internal.link.Transport;
import io.parley.internal.reduce.Workbench;
import io.parley.internal.remote.OneSided;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Observer;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Tuning;
import io.parley.internal.schedule.Scratch;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** One rank: its messenger, its actors, and the driver whose lock guards them. Thread-safe. */
public final class Endpoint {
  /** What an endpoint is built from. It takes over the transport and the remote memory. */
  public record Parts(
      ActorHost host,
      Tuning tuning,
      Transport transport,
      OneSided oneSided,
      Driver driver,
      Observer observer,
      Duration closeTimeout) {}

  private final Driver driver;
  private final Messenger messenger;
  private final Scratch scratch = new Scratch(new Workbench());
  private final SlotPool slotPool;
  private final AtomicBoolean closing = new AtomicBoolean();
  private final Teardown teardown;

  public Endpoint(Parts parts) {
    this.driver = parts.driver;
    ActorHost.ActorTree actors = parts.host.admit();
    this.messenger =
        new Messenger(
            parts.tuning, parts.transport, parts.oneSided, actors.root(), driver, parts.observer);
    this.slotPool = new SlotPool(messenger);
    this.teardown = new Teardown(this, parts, actors, closing);
    driver.start(messenger, actors.mailboxes());
  }

  /** For building operations. Anything else needs {@link #locked}. */
  public Messenger messenger() {
    return messenger;
  }

  /** Opens a group's context for collectives. Needs the lock. */
  public Collectives openCollectives(Group group) {
    return new Collectives(messenger, group, scratch, slotPool);
  }

  public Workbench workbench() {
    return scratch.workbench();
  }

  public Driver driver() {
    return driver;
  }

  public boolean isClosed() {
    return closing.get();
  }

  public Teardown teardown() {
    return teardown;
  }

  public <T extends Operation> T start(T operation) {
    return start(operation, Driver.NO_BURST);
  }

  /** {@code burst} is as for {@link Driver#noteBurst}. */
  public <T extends Operation> T start(T operation, int burst) {
    driver.enter();
    try {
      driver.noteBurst(burst);
      operation.start();
    } catch (RuntimeException | Error bug) {
      messenger.supervisor.crash(bug);
      throw bug;
    } finally {
      driver.leave();
    }
    return operation;
  }

  /** Starts an operation that the caller will wait for, and spins on it in the same hold. */
  public <T extends Operation> T startAndSpin(T operation) {
    driver.enter();
    try {
      operation.start();
      driver.spin(operation);
    } catch (RuntimeException | Error bug) {
      messenger.supervisor.crash(bug);
      throw bug;
    } finally {
      driver.leave();
    }
    return operation;
  }

  public <T> T locked(Supplier<T> action) {
    driver.enter();
    try {
      return action.get();
    } finally {
      driver.leave();
    }
  }

  public boolean cancel(Operation operation) {
    driver.enter();
    try {
      return operation.cancel();
    } catch (VirtualMachineError torn) {
      messenger.supervisor.crash(torn);
      throw torn;
    } finally {
      driver.leave();
    }
  }

  /** Cancels if it can, and returns once the operation has ended, whatever interrupts come. */
  public void abandon(Operation operation) {
    run(operation::abandon);
    driver.awaitCondition(operation::hasEnded, Driver.FOREVER);
  }

  public void run(Runnable action) {
    driver.enter();
    try {
      action.run();
    } catch (VirtualMachineError torn) {
      messenger.supervisor.crash(torn);
      throw torn;
    } finally {
      driver.leave();
    }
  }
}

package io.parley.internal.runtime;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.ManyToOneConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * The executor of one endpoint's dispatcher. It has no thread: it only queues mailboxes that have
 * messages, for whoever drives the endpoint. Pekko shuts an executor down when it falls idle and
 * asks for it again later, so shutting down does nothing.
 */
public final class Mailboxes extends AbstractExecutorService {
  private final Queue<Runnable> ready = new ManyToOneConcurrentLinkedQueue<>();

  private volatile Runnable listener = () -> {};

  /** Sets who is told of each mailbox that gets messages. */
  void whenReady(Runnable told) {
    listener = told;
  }

  /** Runs a mailbox, keeping the thread's interrupt for its owner. */
  public static void run(Runnable mailbox) {
    boolean interrupted = Thread.interrupted();
    try {
      mailbox.run();
    } catch (Exception thrown) {
      // Pekko turns an interrupt into this undeclared exception, after rescheduling the mailbox.
      if (!(thrown instanceof InterruptedException)) {
        throw thrown;
      }
      interrupted = true;
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  /** The next mailbox that has messages, if any. */
  public @Nullable Runnable poll() {
    return ready.poll();
  }

  /** Runs mailboxes until none has messages. */
  public void drain() {
    for (Runnable mailbox; (mailbox = ready.poll()) != null; ) {
      run(mailbox);
    }
  }

  @Override
  public void execute(Runnable mailbox) {
    ready.add(mailbox);
    listener.run();
  }

  @Override
  public void shutdown() {}

  @Override
  public List<Runnable> shutdownNow() {
    return List.of();
  }

  @Override
  public boolean isShutdown() {
    return false;
  }

  @Override
  public boolean isTerminated() {
    return false;
  }

  @Override
  public boolean awaitTermination(long timeout, TimeUnit unit) {
    return true;
  }
}

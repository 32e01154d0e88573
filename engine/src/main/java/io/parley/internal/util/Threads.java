package io.parley.internal.util;

import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadFactory;
import java.util.function.Supplier;

/** Starts threads, and waits for them whatever interrupts come, which are kept for the caller. */
public final class Threads {
  private Threads() {}

  /** Starts a thread that does not keep the JVM alive. */
  public static Thread daemon(String name, Runnable work) {
    return Thread.ofPlatform().name(name).daemon().start(work);
  }

  /** Runs each task on a new virtual thread. */
  public static Executor virtual(String name) {
    ThreadFactory threads = Thread.ofVirtual().name(name).factory();
    return task -> threads.newThread(task).start();
  }

  /** Runs the work on a thread of its own, which nobody interrupts. */
  public static <T> T uninterrupted(Supplier<T> work) {
    var task = new FutureTask<>(work::get);
    joinUninterruptibly(Thread.ofPlatform().daemon().start(task));
    if (task.state() == Future.State.FAILED) {
      throw task.exceptionNow() instanceof RuntimeException failure
          ? failure
          : new CompletionException(task.exceptionNow());
    }
    return task.resultNow();
  }

  public static void joinUninterruptibly(Thread thread) {
    boolean interrupted = false;
    while (thread.isAlive()) {
      try {
        thread.join();
      } catch (InterruptedException _) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}

package io.parley.internal.aeron;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Runs work that opens files on a thread that nobody interrupts, and waits for it. An interrupt of
 * an application's thread would close the file under Aeron, which then loses the link.
 */
final class Uninterrupted {
  private static final Executor THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          200,
          TimeUnit.MILLISECONDS,
          new SynchronousQueue<>(),
          Thread.ofPlatform().name("parley-aeron-files").daemon().factory());

  private Uninterrupted() {}

  static <T> T get(Supplier<T> work) {
    // A CompletableFuture allocates to record a failure, so on a full heap it would never complete.
    var task = new FutureTask<>(work::get);
    CompletableFuture.runAsync(task, THREADS).join();
    if (task.state() == Future.State.FAILED) {
      throw task.exceptionNow() instanceof RuntimeException failure
          ? failure
          : new CompletionException(task.exceptionNow());
    }
    return task.resultNow();
  }

  /** Opens something that lies in a file. */
  @FunctionalInterface
  interface Opening<T> {
    T open() throws IOException;
  }

  static <T> T open(Opening<T> opening) throws IOException {
    try {
      return get(
          () -> {
            try {
              return opening.open();
            } catch (IOException failure) {
              throw new UncheckedIOException(failure);
            }
          });
    } catch (UncheckedIOException wrapped) {
      throw requireNonNull(wrapped.getCause());
    }
  }

  static void run(Runnable work) {
    boolean _ =
        get(
            () -> {
              work.run();
              return true;
            });
  }
}

package io.parley.internal.cluster;

import io.parley.internal.group.Failure;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Carries a failure up to the API, which turns it into one of its exceptions. */
public final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  public final transient Failure failure;

  public Refusal(Failure failure) {
    super(failure.message(), failure.cause(), false, false);
    this.failure = failure;
  }

  public Refusal(String why) {
    this(Failure.of(why));
  }

  public Refusal(String why, Throwable cause) {
    this(Failure.of(why + ": " + cause, cause));
  }

  public static Refusal peerFailed(String why) {
    return new Refusal(new Failure(Failure.Kind.PEER_FAILED, -1, why));
  }

  /** Waits for a future, and throws its refusal as such. */
  public static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException wrapped) {
      throw wrapped.getCause() instanceof Refusal refusal ? refusal : wrapped;
    }
  }
}

package io.parley;

import io.parley.internal.group.Failure;
import org.jspecify.annotations.Nullable;

/**
 * An operation failed. The message names the call, the cause and, where there is one, the fix. A
 * failure that fits no subclass is thrown as this class.
 */
public sealed class ParleyException extends RuntimeException
    permits TruncatedException,
        TypeMismatchException,
        PeerFailedException,
        CancelledException,
        CollectiveMismatchException,
        RevokedException,
        DeadlockException,
        DeadlineException {
  private static final long serialVersionUID = 1;

  /** The message without the name of the call, so that it is equal for failures of one cause. */
  private String reason;

  ParleyException(String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = message;
  }

  ParleyException because(Failure failure) {
    reason = failure.message();
    return this;
  }

  String reason() {
    return reason;
  }
}

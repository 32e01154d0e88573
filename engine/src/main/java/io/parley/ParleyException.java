package io.parley;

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

  ParleyException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}

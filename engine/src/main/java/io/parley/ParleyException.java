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

  /** What stands between the call and the cause in a message. */
  static final String AFTER_CALL = " failed: ";

  ParleyException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** The message without the name of the call, so that it is equal for failures of one cause. */
  String reason() {
    String message = String.valueOf(getMessage());
    return message.substring(Math.max(0, message.indexOf(AFTER_CALL)));
  }
}

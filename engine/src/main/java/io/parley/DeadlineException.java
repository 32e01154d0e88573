package io.parley;

/** A wait reached its time limit. The request is still pending, and still owns its buffer. */
public final class DeadlineException extends ParleyException {
  private static final long serialVersionUID = 1;

  DeadlineException(String message) {
    super(message, null);
  }
}

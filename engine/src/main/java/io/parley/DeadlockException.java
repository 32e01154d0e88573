package io.parley;

/**
 * Ranks wait for each other, and no thread is left that could end the wait. The message shows what
 * each waits for, and where. The call's buffer is free.
 */
public final class DeadlockException extends ParleyException {
  private static final long serialVersionUID = 1;

  DeadlockException(String message) {
    super(message, null);
  }
}

package io.parley;

/** An operation was cancelled, or its thread interrupted. Its buffer is free. */
public final class CancelledException extends ParleyException {
  private static final long serialVersionUID = 1;

  CancelledException(String message) {
    super(message, null);
  }
}

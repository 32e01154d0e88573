package io.parley;

/** A message was larger than the buffer, which holds its first part. The send succeeded. */
public final class TruncatedException extends ParleyException {
  private static final long serialVersionUID = 1;

  private final Status status;

  TruncatedException(String message, Status status) {
    super(message, null);
    this.status = status;
  }

  /** The source and tag, and how much was kept. */
  public Status status() {
    return status;
  }
}

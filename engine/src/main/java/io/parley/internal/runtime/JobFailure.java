package io.parley.internal.runtime;

/** A job could not start or finish. The API turns this into its own exception. */
public final class JobFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public JobFailure(String message, Throwable cause) {
    super(message, cause);
  }
}

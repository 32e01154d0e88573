package io.parley.internal.launcher.program;

/**
 * A mistake of the user's that keeps a job from starting. The message says all; no trace is shown.
 */
public final class LaunchException extends Exception {
  private static final long serialVersionUID = 1;

  public LaunchException(String message) {
    super(message);
  }
}

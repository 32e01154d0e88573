package io.parley.internal.cli;

/**
 * A mistake of the user's that keeps a job from starting. The message says all; no trace is shown.
 */
final class LaunchException extends Exception {
  private static final long serialVersionUID = 1;

  LaunchException(String message) {
    super(message);
  }
}

package io.parley.internal.remote;

/** A registration or a one-sided transfer failed. */
public final class RemoteMemoryException extends Exception {
  private static final long serialVersionUID = 1;

  public RemoteMemoryException(String problem) {
    super(problem);
  }

  public RemoteMemoryException(String problem, Throwable cause) {
    super(problem + ": " + cause.getMessage(), cause);
  }
}

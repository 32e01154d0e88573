package io.parley.internal.link;

/** A link cannot be made, or is broken for good. Never stands for back-pressure. */
public final class LinkException extends Exception {
  private static final long serialVersionUID = 1;

  public LinkException(String problem) {
    super(problem);
  }

  public LinkException(String problem, Throwable cause) {
    super(problem + ": " + cause.getMessage(), cause);
  }
}

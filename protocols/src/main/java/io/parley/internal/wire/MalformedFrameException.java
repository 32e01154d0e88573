package io.parley.internal.wire;

/** A peer sent bytes that break the wire format or the protocol. Its channel fails. */
public final class MalformedFrameException extends Exception {
  private static final long serialVersionUID = 1;

  public MalformedFrameException(String problem) {
    super(problem);
  }
}

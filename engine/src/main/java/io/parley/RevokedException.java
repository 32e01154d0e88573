package io.parley;

/** A rank has {@linkplain Communicator#revoke revoked} the communicator. Shrink it to go on. */
public final class RevokedException extends ParleyException {
  private static final long serialVersionUID = 1;

  RevokedException(String message) {
    super(message, null);
  }
}

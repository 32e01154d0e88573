package io.parley;

/** A message had another element type than the buffer. It is consumed; the buffer is unchanged. */
public final class TypeMismatchException extends ParleyException {
  private static final long serialVersionUID = 1;

  TypeMismatchException(String message) {
    super(message, null);
  }
}

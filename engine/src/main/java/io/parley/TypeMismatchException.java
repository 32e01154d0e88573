package io.parley;

/**
 * A message had another element type than the buffer, or not the type of object asked for. It is
 * consumed; the buffer is unchanged.
 */
public final class TypeMismatchException extends ParleyException {
  private static final long serialVersionUID = 1;

  TypeMismatchException(String message) {
    super(message, null);
  }
}

package mpi;

/** Any failure of a call. If Parley reported it, that exception is the cause. */
public class MPIException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public MPIException() {}

  public MPIException(String message) {
    super(message);
  }

  public MPIException(Throwable cause) {
    super(cause.getMessage(), cause);
  }

  public MPIException(String message, Throwable cause) {
    super(message, cause);
  }

  static int checkCount(String what, long value) {
    if (value < 0 || value > Integer.MAX_VALUE) {
      throw new MPIException(
          "the %s is %s, but must be from 0 to %s".formatted(what, value, Integer.MAX_VALUE));
    }
    return (int) value;
  }

  static int checkIndex(String what, int value, int size) {
    if (value < 0 || value >= size) {
      throw new MPIException(
          "the %s is %s, but must be from 0 to %s".formatted(what, value, size - 1));
    }
    return value;
  }

  static void checkLength(String what, int length, int needed) {
    if (length < needed) {
      throw new MPIException("%s has %s entries, but needs %s".formatted(what, length, needed));
    }
  }
}

package io.parley.samples.solve;

/** A file that cannot be read or solved. The message is for the user. */
final class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** {@code line} counts from 1, and is 0 if no one line is to blame. */
  BadInputException(String file, long line, String problem) {
    super(file + (line == 0 ? "" : ", line " + line) + ": " + problem);
  }
}

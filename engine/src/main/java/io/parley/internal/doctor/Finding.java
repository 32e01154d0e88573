package io.parley.internal.doctor;

/**
 * Whether one link or back end works.
 *
 * @param detail what it is used for or, if it does not work, why
 */
record Finding(boolean works, String detail) {
  static Finding failed(Throwable why) {
    return new Finding(false, String.valueOf(why.getMessage()).replace('\n', ' '));
  }
}

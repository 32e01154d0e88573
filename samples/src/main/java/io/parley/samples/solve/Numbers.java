package io.parley.samples.solve;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a file's numbers as C and Fortran print them. */
final class Numbers {
  /** Fortran writes D for E, and drops the letter before an exponent of three digits. */
  private static final Pattern REAL =
      Pattern.compile(
          "([+-]?(?:\\d++\\.?\\d*+|\\.\\d++))(?:[eEdD]([+-]?\\d++)|(?<=\\.\\d{0,40})([+-]\\d{3}))?");

  private static final int SHOWN_CHARS = 40;

  private final Lines lines;
  private final Matcher real = REAL.matcher("");

  Numbers(Lines lines) {
    this.lines = lines;
  }

  /** For a message: short, and with nothing that a terminal would act on. */
  static String quote(String word) {
    String shown = word.length() > SHOWN_CHARS ? word.substring(0, SHOWN_CHARS) + "..." : word;
    return "'" + shown.replaceAll("\\p{C}", "?") + "'";
  }

  double real(String word) {
    if (!real.reset(word).matches()) {
      throw lines.problem(
          quote(word)
              + " is not a finite number"
              + (word.contains(",") ? "; use a decimal point, and spaces between numbers" : ""));
    }
    String exponent = real.group(2) != null ? real.group(2) : real.group(3);
    double value = Double.parseDouble(exponent == null ? word : real.group(1) + "e" + exponent);
    if (Double.isInfinite(value)) {
      throw lines.problem(quote(word) + " is too large for a double");
    }
    return value;
  }

  /** Takes 3.0 and 3e0 too, which scripts write that print all columns alike. */
  int whole(String word, String what, int least, int most) {
    double value;
    try {
      value = Integer.parseInt(word);
    } catch (NumberFormatException _) {
      value = real.reset(word).matches() ? real(word) : Double.NaN;
    }
    if (value != Math.rint(value) || value < least || value > most) {
      throw lines.problem(
          "the "
              + what
              + " is "
              + quote(word)
              + ", but must be a whole number from "
              + least
              + " to "
              + most);
    }
    return (int) value;
  }
}

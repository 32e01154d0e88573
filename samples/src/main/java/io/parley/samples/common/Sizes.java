package io.parley.samples.common;

import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes in bytes, as people write them. */
public final class Sizes {
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,10}) ?(?:([kmg])i?)?b?", Pattern.CASE_INSENSITIVE);

  private Sizes() {}

  /** In the largest unit that is exact. */
  public static String format(long bytes) {
    return bytes % (1 << 20) == 0
        ? (bytes >> 20) + " MiB"
        : bytes % (1 << 10) == 0 ? (bytes >> 10) + " KiB" : bytes + " B";
  }

  /** Reads 4096, 4k or 4KiB. Empty if it is none of these. */
  public static OptionalLong parse(String text) {
    Matcher size = SIZE.matcher(text.strip());
    if (!size.matches()) {
      return OptionalLong.empty();
    }
    String unit = size.group(2);
    int shift = unit == null ? 0 : 10 * (1 + "kmg".indexOf(unit.toLowerCase(Locale.ROOT)));
    return OptionalLong.of((long) Math.scalb(Double.parseDouble(size.group(1)), shift));
  }
}

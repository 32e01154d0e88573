package io.parley.internal.settings;

import java.util.regex.Pattern;

/** Ports to listen on. From 0 to 0 means any. */
public record PortRange(int first, int last) {
  private static final Pattern FORM = Pattern.compile("(\\d{1,5})(?:\\s*-\\s*(\\d{1,5}))?");

  /** Throws {@link IllegalArgumentException}. */
  public static PortRange parse(String text) {
    var form = FORM.matcher(text.isBlank() ? "0" : text.strip());
    int first = form.matches() ? Integer.parseInt(form.group(1)) : -1;
    int last = first >= 0 && form.group(2) != null ? Integer.parseInt(form.group(2)) : first;
    if (first < 0 || last < first || last > 0xffff || (first == 0 && last != 0)) {
      throw new IllegalArgumentException("not a range of ports");
    }
    return new PortRange(first, last);
  }
}

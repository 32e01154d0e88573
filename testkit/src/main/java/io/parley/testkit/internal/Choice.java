package io.parley.testkit.internal;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One way in which a seed departs from a calm run, where nothing fails and events happen in the
 * order in which they became possible. Its name is the same in every run of that seed, so that it
 * can be left out.
 */
record Choice(Kind kind, int rank, int index) {
  private static final Pattern CODE = Pattern.compile("([a-z])(\\d{1,9})\\.(\\d{1,9})");

  /** In the order in which a reduction tries to do without them. */
  enum Kind {
    /** A rank's delays and priorities during some of its operations. */
    TIMING('t'),
    PRIORITY_DROP('p'),
    STALL_AT_OPERATION('s'),
    STALL_AT_WAIT('w'),
    FAULT('f');

    private final char letter;

    Kind(char letter) {
      this.letter = letter;
    }
  }

  static Optional<Choice> decode(String code) {
    Matcher parts = CODE.matcher(code);
    return Stream.of(Kind.values())
        .filter(kind -> parts.matches() && kind.letter == code.charAt(0))
        .findFirst()
        .map(
            kind ->
                new Choice(
                    kind, Integer.parseInt(parts.group(2)), Integer.parseInt(parts.group(3))));
  }

  String encode() {
    return kind.letter + (rank + "." + index);
  }
}

package io.parley.internal.cli;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that a mistyped one was meant to be. Case and leading dashes do not count. */
final class Spelling {
  private static final int SHORTEST_PREFIX = 3;

  private Spelling() {}

  /** The first of the nearest names, unless even that is too far off to be a slip. */
  static Optional<String> nearest(String typed, Collection<String> names) {
    String word = bare(typed);
    return names.stream()
        .filter(name -> isNear(word, bare(name)))
        .min(Comparator.comparingInt(name -> distance(word, bare(name))));
  }

  private static boolean isNear(String word, String name) {
    return distance(word, name) <= Math.max(word.length(), name.length()) / 3
        || (Math.min(word.length(), name.length()) >= SHORTEST_PREFIX
            && (name.startsWith(word) || word.startsWith(name)));
  }

  private static String bare(String name) {
    return name.replaceFirst("^-+", "").toLowerCase(Locale.ROOT);
  }

  /** How many letters must be added, dropped, changed or swapped with the next. */
  private static int distance(String from, String to) {
    int[][] edits = new int[from.length() + 1][to.length() + 1];
    for (int i = 0; i <= from.length(); i++) {
      for (int j = 0; j <= to.length(); j++) {
        if (i == 0 || j == 0) {
          edits[i][j] = i + j;
          continue;
        }
        int changed = edits[i - 1][j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        edits[i][j] = Math.min(changed, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && from.charAt(i - 1) == to.charAt(j - 2)
            && from.charAt(i - 2) == to.charAt(j - 1)) {
          edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
        }
      }
    }
    return edits[from.length()][to.length()];
  }
}

package io.parley.internal.match;

/** The four patterns that a receive can have: 0 is exact, and each wildcard adds a bit. */
public final class Wildcard {
  /** Any peer, or any tag. */
  public static final int ANY = -1;

  static final int PATTERNS = 4;

  private Wildcard() {}

  static int patternOf(int peer, int tag) {
    return (peer == ANY ? 1 : 0) | (tag == ANY ? 2 : 0);
  }

  static int peerUnder(int pattern, int peer) {
    return (pattern & 1) == 0 ? peer : ANY;
  }

  static int tagUnder(int pattern, int tag) {
    return (pattern & 2) == 0 ? tag : ANY;
  }
}

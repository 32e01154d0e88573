package io.parley.testkit.internal;

import java.util.SplittableRandom;

/** A seeded source of chance. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    this.random = new SplittableRandom(seed);
  }

  /** Dice for one purpose, whose throws do not depend on how often any others were thrown. */
  static Dice keyed(long seed, long... key) {
    long mixed = seed;
    for (long part : key) {
      mixed = new SplittableRandom(mixed).nextLong() + part;
    }
    return new Dice(new SplittableRandom(mixed).nextLong());
  }

  boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** From 1 to 2 to the power given, with every order of magnitude as likely as another. */
  int anyScale(int maxPower) {
    return 1 + random.nextInt(1 << random.nextInt(maxPower + 1));
  }

  int oneOf(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  /** Usually within {@code typicalNs}, and now and then much longer: races live in the tail. */
  long delayNs(long typicalNs) {
    return 1 + random.nextLong(oneIn(16) ? 30 * typicalNs : typicalNs);
  }
}

package io.parley.contract;

import java.util.SplittableRandom;

/** Bytes that depend on a seed and never repeat, so that a misplaced piece shows. */
final class Noise {
  private Noise() {}

  static byte[] of(int bytes, long seed) {
    var array = new byte[bytes];
    new SplittableRandom(seed).nextBytes(array);
    return array;
  }
}

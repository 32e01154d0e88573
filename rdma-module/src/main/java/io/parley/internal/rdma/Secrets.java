package io.parley.internal.rdma;

import java.security.SecureRandom;

/** Unguessable numbers. Each draw is slow, so none is made for a message. */
public final class Secrets {
  private static final SecureRandom RANDOM = new SecureRandom();

  private Secrets() {}

  /** Never 0. */
  public static long one() {
    return RANDOM.nextLong() | 1;
  }
}

package io.parley.internal.link;

/**
 * Lets an idle endpoint sleep until a peer has something for it. The sleeper arms the bell, looks
 * for work once more, then sleeps.
 *
 * <p>Ringing is on the send path and has no fence, so a ring at the instant of arming can be
 * missed. Sleepers therefore keep their first sleep short.
 */
public interface Doorbell {
  /** Wakes the sleeper, if the bell is armed, and disarms it. Otherwise costs one read. */
  void ring();

  void arm();

  /** Returns at a ring, at the timeout, or for no reason, and says whether the bell was rung. */
  boolean sleep(long timeoutNs);
}

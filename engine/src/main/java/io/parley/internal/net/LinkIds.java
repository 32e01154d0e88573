package io.parley.internal.net;

import io.parley.internal.group.Group;

/**
 * What the two ends of one link are called on it. Each session between two nodes has ids of its
 * own.
 *
 * @param endpoint the id that the other end answers to in every session
 */
public record LinkIds(int own, int theirs, int endpoint) {
  public static LinkIds of(int self, int other, int session) {
    return new LinkIds(inSession(self, session), inSession(other, session), other);
  }

  private static int inSession(int id, int session) {
    return session == 0 ? id : (int) Group.mix(id, session);
  }
}

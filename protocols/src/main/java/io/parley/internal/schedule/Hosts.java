package io.parley.internal.schedule;

import io.parley.internal.group.Group;
import io.parley.internal.link.Transport;
import java.util.HashMap;
import java.util.stream.IntStream;

/** Which of a group's ranks share a host. Every member finds the same. */
public final class Hosts {
  /** By rank: the lowest rank on its host. */
  private final int[] lowest;

  public Hosts(Group group, Transport transport) {
    var firstOn = new HashMap<Long, Integer>();
    lowest = new int[group.size()];
    for (int rank = 0; rank < lowest.length; rank++) {
      Integer first = firstOn.putIfAbsent(transport.hostOf(group.peerOf(rank)), rank);
      lowest[rank] = first == null ? rank : first;
    }
  }

  public boolean areTogether(int rank, int other) {
    return lowest[rank] == lowest[other];
  }

  /** The ranks on this one's host, in order. */
  public int[] neighboursOf(int rank) {
    return IntStream.range(0, lowest.length).filter(other -> areTogether(rank, other)).toArray();
  }

  /** Who stands for a rank's host in a call with this root: the root itself, or the lowest. */
  public int leaderOf(int rank, int root) {
    return areTogether(rank, root) ? root : lowest[rank];
  }

  /** One rank for each host, in order. */
  public int[] leaders(int root) {
    return IntStream.range(0, lowest.length).filter(rank -> leaderOf(rank, root) == rank).toArray();
  }
}

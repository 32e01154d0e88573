package io.parley.internal.cluster;

import io.parley.internal.host.PauseBoard;
import io.parley.internal.runtime.Endpoints;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;
import org.jspecify.annotations.Nullable;

/**
 * Knows which nodes are silent only because their JVMs are paused. Thread-safe.
 *
 * @param board null without a launcher, since then no process can report that a JVM is paused
 */
record Pauses(@Nullable PauseBoard board, int rank) {
  static final Pauses UNKNOWN = new Pauses(null, Endpoints.NO_RANK);

  /** What this host's agent knows, if one started this rank. */
  static Pauses ofRank(int rank, ActorSystem<?> system) throws IOException {
    String file = System.getProperty(PauseBoard.PROPERTY);
    if (file == null) {
      return UNKNOWN;
    }
    PauseBoard board = PauseBoard.open(Path.of(file));
    board.setNode(rank, Cluster.get(system).selfUniqueAddress().longUid());
    // A rank that goes on computing after it has left must not look paused.
    Adapter.toClassic(system)
        .registerOnTermination((Runnable) () -> board.setNode(rank, PauseBoard.NOBODY));
    return new Pauses(board, rank);
  }

  /** Shows that this node is running, so that others take its silence for a broken network. */
  void beat() {
    if (board != null) {
      board.beat(rank);
    }
  }

  boolean isPaused(NodeId node) {
    return board != null && board.isPaused(node.uid());
  }
}

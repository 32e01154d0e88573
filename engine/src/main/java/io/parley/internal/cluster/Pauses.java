package io.parley.internal.cluster;

import io.parley.internal.host.PauseBoard;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.Cluster;

/** Knows which nodes are silent only because their JVMs are paused. Thread-safe. */
interface Pauses {
  /** Without a launcher, no process can report that a JVM is paused. */
  Pauses UNKNOWN =
      new Pauses() {
        @Override
        public void beat() {}

        @Override
        public boolean isPaused(NodeId node) {
          return false;
        }
      };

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
    return new Pauses() {
      @Override
      public void beat() {
        board.beat(rank);
      }

      @Override
      public boolean isPaused(NodeId node) {
        return board.isPaused(node.uid());
      }
    };
  }

  /** Shows that this node is running, so that others take its silence for a broken network. */
  void beat();

  boolean isPaused(NodeId node);
}

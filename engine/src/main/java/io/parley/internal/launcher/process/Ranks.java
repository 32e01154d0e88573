package io.parley.internal.launcher.process;

import java.io.IOException;

/** A job's ranks, wherever they run. */
public interface Ranks extends AutoCloseable {

  /** Is told from any thread. */
  interface Listener {
    void exited(RankExit exit);

    /** Ranks can no longer be started or heard. */
    void lost(String why);
  }

  void start(Listener listener) throws IOException;

  /** Sends TERM or USR1 to the ranks that still run. Any thread may call it. */
  void signal(String name);

  /** Ends those that still run, passes on their last output, and removes their files. */
  @Override
  void close();
}

package io.parley.internal.launcher.process;

import io.parley.internal.launcher.rank.RankFailure;
import io.parley.internal.launcher.rank.RankFailure.Kind;
import java.util.Map;
import java.util.Optional;

/** How a rank's process ended. */
public record RankExit(int rank, int status, Optional<RankFailure> failure) {
  /** A process that a signal ends has the status 128 plus the signal's number. */
  private static final Map<Integer, String> SIGNALS_BY_STATUS =
      Map.of(
          129,
          "SIGHUP",
          130,
          "SIGINT",
          134,
          "SIGABRT: the JVM crashed",
          137,
          "SIGKILL: killed, perhaps for want of memory",
          138,
          "SIGUSR1, which it does not handle",
          139,
          "SIGSEGV",
          143,
          "SIGTERM");

  static RankExit byAbort(int rank, int status) {
    return new RankExit(
        rank,
        status,
        Optional.of(
            new RankFailure(Kind.ABORTED, "rank " + rank + " called abort with status " + status)));
  }

  public boolean aborted() {
    return failure.filter(thrown -> thrown.kind() == Kind.ABORTED).isPresent();
  }

  public boolean failed() {
    return status != 0;
  }

  public boolean lostPeer() {
    return failure.filter(thrown -> thrown.kind() == Kind.LOST_PEER).isPresent();
  }

  public boolean neverStarted() {
    return failure.filter(thrown -> thrown.kind() == Kind.NOT_STARTED).isPresent();
  }

  public String describe() {
    if (failure.isPresent()) {
      RankFailure thrown = failure.get();
      return neverStarted() || aborted()
          ? thrown.description()
          : "rank " + rank + " failed: " + thrown.description();
    }
    String signal = SIGNALS_BY_STATUS.get(status);
    return "rank %s exited with status %s%s"
        .formatted(rank, status, signal == null ? "" : " (" + signal + ")");
  }
}

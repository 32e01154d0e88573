package io.parley.internal.launcher.process;

import io.parley.internal.aeron.CacheBypass;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.host.JobBoard;
import io.parley.internal.host.JobDirectory;
import io.parley.internal.host.PauseBoard;
import io.parley.internal.launcher.rank.RankFailure;
import io.parley.internal.linux.Linux;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** Ranks on this host: a whole job, or this host's share of one. */
public final class LocalRanks implements Ranks {
  /**
   * How the ranks of a job across hosts find and know each other, and who hears of their pauses.
   */
  public record AcrossHosts(String coordinator, String secret, PauseWatch.Listener onPause) {}

  private static final Duration WATCH_INTERVAL = Duration.ofMillis(200);
  private static final String SIZE_FILE = "size";

  private final Launch launch;
  private final List<Integer> ranks;
  private final @Nullable AcrossHosts acrossHosts;
  private final RankProcesses processes;
  private final JobDirectory directory;
  private @Nullable JobBoard board;
  private @Nullable PauseBoard pauses;

  /** {@code acrossHosts} is null for a whole job. */
  public LocalRanks(
      Launch launch,
      List<Integer> ranks,
      @Nullable AcrossHosts acrossHosts,
      Output out,
      Output err) {
    this.launch = launch;
    this.ranks = ranks;
    this.acrossHosts = acrossHosts;
    this.directory = JobDirectory.create(acrossHosts == null ? ranks.size() : 0);
    this.processes = new RankProcesses(out, err);
  }

  /** How many ranks there are, if this is the directory of a whole job. */
  public static OptionalInt sizeOf(Path jobDirectory) {
    try {
      return OptionalInt.of(Integer.parseInt(Files.readString(jobDirectory.resolve(SIZE_FILE))));
    } catch (IOException | NumberFormatException _) {
      return OptionalInt.empty();
    }
  }

  @Override
  public void start(Listener listener) throws IOException {
    Path pauseFile = directory.path().resolve("pauses");
    List<String> place =
        acrossHosts == null
            ? List.of("-Dparley.job-directory=" + directory.path())
            : List.of(
                "-Dparley.coordinator=" + acrossHosts.coordinator,
                "-D" + PauseBoard.PROPERTY + "=" + pauseFile);
    var command = new RankCommand(launch, ranks.size(), place, directory.path());
    pauses = acrossHosts == null ? null : PauseBoard.create(pauseFile, launch.spec().ranks());
    board = acrossHosts == null ? JobBoard.open(directory.path(), ranks.size()) : null;
    for (int rank : ranks) {
      var builder = new ProcessBuilder(command.forRank(rank));
      if (Linux.isPresent() && CacheBypass.suitsThisSystem()) {
        // The user's come last, and so win.
        builder
            .environment()
            .merge(
                CacheBypass.VARIABLE, CacheBypass.TUNABLES, (theirs, ours) -> ours + ":" + theirs);
      }
      if (acrossHosts != null) {
        builder.environment().put("PARLEY_SECRET", acrossHosts.secret);
        builder.directory(
            Files.isDirectory(launch.directory()) ? launch.directory().toFile() : null);
      } else if (rank == 0) {
        builder.redirectInput(ProcessBuilder.Redirect.INHERIT);
      }
      Process process = processes.start(rank, builder);
      if (acrossHosts != null && pauses != null) {
        PauseWatch.start(pauses, rank, process, acrossHosts.onPause);
      }
      if (rank > 0) {
        process.getOutputStream().close();
      }
      CompletableFuture<?> _ =
          process.onExit().thenAccept(ended -> exited(listener, rank, ended.exitValue(), command));
    }
    if (acrossHosts == null) {
      Files.writeString(directory.path().resolve(SIZE_FILE), Integer.toString(ranks.size()));
      Threads.daemon(
          "parley-silent-ranks",
          () -> {
            while (killSilentRanks()) {
              LockSupport.parkNanos(WATCH_INTERVAL.toNanos());
            }
          });
    }
  }

  /** Tells the ranks here of a pause of any rank in the job, as {@link PauseWatch} reported it. */
  public void notePause(int rank, long node) {
    if (pauses != null) {
      pauses.setPausedNode(rank, node);
    }
  }

  /** The standard input of the first rank here. */
  public OutputStream input() {
    return processes.first().getOutputStream();
  }

  @Override
  public void close() {
    try (directory) {
      processes.stop();
      JobDirectory.reclaimAbandoned(); // Of cluster nodes among the processes just killed.
      synchronized (this) {
        CloseHelper.close(board);
        board = null;
      }
    }
    processes.awaitOutput();
  }

  /**
   * One that woke could finish a write into a survivor's memory. Returns false once the job is
   * over.
   */
  private synchronized boolean killSilentRanks() {
    JobBoard open = board;
    if (open != null) {
      ranks.stream().filter(rank -> open.silenceOf(rank).isPresent()).forEach(processes::kill);
    }
    return open != null;
  }

  private synchronized void exited(Listener listener, int rank, int status, RankCommand command) {
    Optional<RankFailure> failure = RankFailure.readFrom(command.failureFile(rank));
    if (board != null) {
      board.reportExit(rank, status);
      StallStore.in(directory.path()).post(rank, new byte[0]); // It may have died waiting.
      Optional<String> silence = board.silenceOf(rank);
      failure =
          silence.isEmpty()
              ? failure
              : Optional.of(
                  new RankFailure(
                      RankFailure.Kind.THREW, "it " + silence.get() + ", and was killed"));
    }
    listener.exited(new RankExit(rank, status, failure));
  }
}

package io.parley.internal.launcher.process;

import static java.util.Objects.requireNonNull;

import io.parley.internal.aeron.CacheBypass;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.host.JobBoard;
import io.parley.internal.host.JobDirectory;
import io.parley.internal.host.Site;
import io.parley.internal.launcher.output.Output;
import io.parley.internal.launcher.rank.RankFailure;
import io.parley.internal.launcher.rank.RankFiles;
import io.parley.internal.linux.Linux;
import io.parley.internal.linux.Processes;
import io.parley.internal.net.PeerTimeout;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Ranks on this host: a whole job, or an agent's share of one. */
public final class LocalRanks implements Ranks {
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(100);

  /** Its presence tells a launched job's directory from others. */
  private static final String SIZE_FILE = "size";

  /** It stays mapped for as long as this process lives, so that any thread may use it. */
  public final JobBoard board;

  public final RankFiles files;

  private final Launch launch;
  private final Site site;
  private final boolean underAgent;
  private final RankProcesses processes;
  private final JobDirectory directory;

  /** By rank, until that has ended. */
  private final Map<Integer, Process> running = new TreeMap<>();

  /** For each rank that has yet to join, how long it has been stopped. */
  private final Map<Integer, PeerTimeout> stopped = new HashMap<>();

  private @Nullable Process first;
  private boolean closed;

  public LocalRanks(Launch launch, Site site, boolean underAgent, Output out, Output err) {
    this.launch = launch;
    this.site = site;
    this.underAgent = underAgent;
    this.directory =
        JobDirectory.create(
            site,
            launch.spec().threads()
                && !site.spansHosts()
                && launch.settings().link == Settings.LinkChoice.AUTO);
    this.board = JobBoard.open(directory.path(), site);
    this.files = new RankFiles(directory.path());
    this.processes = new RankProcesses(out, err);
  }

  /** How many ranks there are, if this is the directory of a launched job. */
  public static OptionalInt sizeOf(Path jobDirectory) {
    try {
      return OptionalInt.of(Integer.parseInt(Files.readString(jobDirectory.resolve(SIZE_FILE))));
    } catch (IOException | NumberFormatException _) {
      return OptionalInt.empty();
    }
  }

  @Override
  public synchronized void start(Listener listener) throws IOException {
    var command = new RankCommand(launch, site.ranksHere.size(), directory.path());
    for (List<Integer> ranks :
        launch.spec().threads()
            ? List.of(site.ranksHere)
            : site.ranksHere.stream().map(List::of).toList()) {
      Process process = start(command, ranks);
      first = first == null ? process : first;
      ranks.forEach(rank -> running.put(rank, process));
      CompletableFuture<?> _ =
          process.onExit().thenAccept(ended -> exited(listener, ranks, ended.exitValue()));
    }
    Files.writeString(directory.path().resolve(SIZE_FILE), Integer.toString(site.size()));
    Threads.daemon(
        "parley-watch",
        () -> {
          do {
            LockSupport.parkNanos(WATCH_INTERVAL.toNanos());
          } while (look(listener));
        });
  }

  @Override
  public void signal(String name) {
    processes.signal(name);
  }

  /** The process of the lowest rank here. */
  public synchronized Process first() {
    return requireNonNull(first);
  }

  @Override
  public void close() {
    try (directory) {
      processes.stop();
      JobDirectory.reclaimAbandoned(); // Of cluster nodes among the processes just killed.
      synchronized (this) {
        closed = true;
      }
    }
    processes.awaitOutput();
  }

  private Process start(RankCommand command, List<Integer> ranks) throws IOException {
    boolean hasInput = ranks.contains(0);
    var builder = new ProcessBuilder(command.forRanks(ranks, hasInput && underAgent));
    if (Linux.isPresent() && CacheBypass.suitsThisSystem()) {
      // The user's come last, and so win.
      builder
          .environment()
          .merge(CacheBypass.VARIABLE, CacheBypass.TUNABLES, (theirs, ours) -> ours + ":" + theirs);
    }
    builder.directory(Files.isDirectory(launch.directory()) ? launch.directory().toFile() : null);
    if (hasInput && !underAgent) {
      builder.redirectInput(ProcessBuilder.Redirect.INHERIT);
    }
    Process process = processes.start(ranks.getFirst(), builder);
    if (!hasInput) {
      process.getOutputStream().close();
    }
    return process;
  }

  /** Returns false once the job is over. */
  private synchronized boolean look(Listener listener) {
    if (closed) {
      return false;
    }
    reportFromFiles(listener);
    boolean awaited = IntStream.range(0, site.size()).anyMatch(rank -> !board.isAbsent(rank));
    running.forEach(
        (rank, process) -> {
          if (awaited && board.isAbsent(rank) && hasLongBeenStopped(rank, process)) {
            board.declareSilent(
                rank,
                "was stopped before Parley.init() for "
                    + launch.settings().peerTimeout.toMillis()
                    + " ms (parley.peer-timeout)");
          }
          // One that woke could finish a write into a survivor's memory.
          if (board.silenceOf(rank).isPresent()) {
            process.toHandle().destroyForcibly();
          }
        });
    return true;
  }

  private boolean hasLongBeenStopped(int rank, Process process) {
    return stopped
        .computeIfAbsent(
            rank,
            _ ->
                new PeerTimeout(
                    launch.settings().peerTimeout, () -> !Processes.isStopped(process.pid())))
        .hasRunOut();
  }

  /** Aborts come first, since the exits that follow one are its effects. */
  private void reportFromFiles(Listener listener) {
    List<RankFiles.Exit> threads = launch.spec().threads() ? files.exits() : List.of();
    for (RankFiles.Exit abort : files.aborts()) {
      if (running.remove(abort.rank()) != null) {
        listener.exited(RankExit.byAbort(abort.rank(), abort.status()));
        board.reportExit(abort.rank(), abort.status());
      }
    }
    threads.forEach(exit -> report(listener, exit.rank(), exit.status(), Optional.empty()));
  }

  private synchronized void exited(Listener listener, List<Integer> ranks, int status) {
    reportFromFiles(listener);
    List<Integer> left = ranks.stream().filter(running::containsKey).toList();
    boolean cutShort = status == 0 && left.size() > 1;
    for (int rank : left) {
      report(
          listener,
          rank,
          cutShort ? 1 : status,
          cutShort
              ? Optional.of(
                  "its JVM exited under it, by native code, reflection or a library that ranks"
                      + " share; run it without --threads")
              : Optional.empty());
    }
  }

  private void report(Listener listener, int rank, int status, Optional<String> cause) {
    if (running.remove(rank) != null) {
      board.reportExit(rank, status);
      StallStore.in(directory.path()).post(rank, new byte[0]); // It may have died waiting.
      Optional<RankFailure> failure =
          board
              .silenceOf(rank)
              .map(silence -> "it " + silence + ", and was killed")
              .or(() -> cause)
              .map(why -> new RankFailure(RankFailure.Kind.THREW, why))
              .or(() -> RankFailure.readFrom(files.failureOf(rank)));
      listener.exited(new RankExit(rank, status, failure));
    }
  }
}

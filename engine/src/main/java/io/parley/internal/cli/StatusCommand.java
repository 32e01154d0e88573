package io.parley.internal.cli;

import io.parley.internal.diagnostics.Stall;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.diagnostics.WaitGraph;
import io.parley.internal.diagnostics.WaitReport;
import io.parley.internal.host.JobDirectory;
import io.parley.internal.launcher.process.LocalRanks;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.linux.Processes;
import java.io.IOException;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description = "Show what the ranks of your jobs on this host are waiting for.",
    footer = "%nExample:%n  parley status")
final class StatusCommand implements Callable<Integer> {
  @Parameters(arity = "0..1", paramLabel = "PID", description = "Only the job of this launcher.")
  @Nullable Long pid;

  @Override
  public Integer call() throws LaunchException, IOException {
    int shown = 0;
    for (JobDirectory job : JobDirectory.all()) {
      OptionalInt ranks = LocalRanks.sizeOf(job.path());
      if (ranks.isPresent()
          && !Processes.hasExited(job.ownerPid())
          && (pid == null || pid == job.ownerPid())) {
        show(job, ranks.getAsInt());
        shown++;
      }
    }
    if (shown == 0) {
      throw new LaunchException(
          "you have no job running on this host"
              + (pid == null ? "" : " whose launcher is process " + pid));
    }
    return ExitCode.OK;
  }

  private static void show(JobDirectory job, int ranks) {
    StallStore board = StallStore.in(job.path());
    var stalls = new TreeMap<Integer, Stall>();
    IntStream.range(0, ranks)
        .forEach(
            rank -> Stall.decode(board.read(rank)).ifPresent(stall -> stalls.put(rank, stall)));
    WaitReport report = new WaitGraph(stalls).report();
    System.out.println(
        "job %s: %s of %s ranks have waited for a second or more%s"
            .formatted(job.ownerPid(), stalls.size(), ranks, report.cycle()));
    if (!stalls.isEmpty()) {
      System.out.println(report.picture());
    }
  }
}

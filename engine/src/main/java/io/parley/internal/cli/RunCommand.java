package io.parley.internal.cli;

import io.parley.internal.launcher.Job;
import io.parley.internal.launcher.process.JobSpec;
import io.parley.internal.launcher.process.Launch;
import io.parley.internal.launcher.process.StartupCache;
import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.program.Executable;
import io.parley.internal.launcher.program.LaunchException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "run",
    description = "Run a program as several ranks: processes, or with --threads threads.",
    footer = {
      "%nExamples:",
      "  parley run -n 4 Program.java",
      "  parley run -n 8 --hostfile hosts -J-Xmx2g app.jar input.dat"
    },
    sortOptions = false,
    sortSynopsis = false)
final class RunCommand implements Callable<Integer> {
  @Option(
      names = {"-n", "-np"},
      paramLabel = "RANKS",
      description =
          "How many ranks. With a hostfile, or in a Slurm job, one for each slot by default.")
  @Nullable Integer ranks;

  @Option(
      names = "--cp",
      paramLabel = "PATH",
      description = "The program's class path, as for java -cp. Parley's own is added.")
  @Nullable String classPath;

  @Mixin JobOptions options = new JobOptions();

  @Parameters(
      index = "0",
      paramLabel = "PROGRAM",
      description = "Program.java, app.jar or main.Class.")
  String program = "";

  @Parameters(index = "1..*", paramLabel = "ARG", description = "Given to every rank unchanged.")
  List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws LaunchException, IOException, InterruptedException {
    JobSpec spec = options.toSpec(ranks, null);
    ClassPath libraries = classPath == null ? ClassPath.EMPTY : ClassPath.parse(classPath);
    return launch(spec, Executable.resolve(program, libraries, spec.jvmOptions()), arguments);
  }

  static int launch(JobSpec spec, Executable executable, List<String> arguments)
      throws LaunchException, IOException, InterruptedException {
    return launch(spec, executable, arguments, Path.of("").toAbsolutePath());
  }

  static int launch(JobSpec spec, Executable executable, List<String> arguments, Path directory)
      throws LaunchException, IOException, InterruptedException {
    Launch launch = Launch.of(spec, executable, arguments, directory);
    Optional<StartupCache> cache = StartupCache.named();
    if (cache.isPresent()) {
      cache.get().prepare(TrainingRun.class);
    }
    return Job.run(launch);
  }
}

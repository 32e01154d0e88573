package io.parley.internal.cli;

import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.program.Executable;
import io.parley.internal.launcher.program.LaunchException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/**
 * Launches one sample. The sample's options are mixed into this command, so one help page lists
 * them all and a wrong one is reported once, before any rank starts.
 */
@Command(sortOptions = false, sortSynopsis = false)
final class SampleCommand implements Callable<Integer> {
  static final class Ranks {
    @Option(
        names = {"-n", "-np"},
        paramLabel = "RANKS",
        description = "How many ranks (default: 4, for bench 2, and in a Slurm job its tasks).")
    @Nullable Integer count;
  }

  private final Ranks ranks = new Ranks();
  private final JobOptions options = new JobOptions();
  private final CommandSpec sample;

  private final int defaultRanks;

  private SampleCommand(CommandSpec sample, int defaultRanks) {
    this.defaultRanks = defaultRanks;

    this.sample = sample;
  }

  static CommandLine onRanks(Object sample, int defaultRanks) {
    return commandLine(sample, false, defaultRanks);
  }

  /** Such a sample is one process, which starts any others itself, and so takes no -n. */
  static CommandLine standalone(Object sample) {
    return commandLine(sample, true, 1);
  }

  private static CommandLine commandLine(Object sample, boolean standalone, int defaultRanks) {
    var command = new SampleCommand(CommandSpec.forAnnotatedObject(sample), defaultRanks);
    command.ranks.count = standalone ? 1 : null;
    CommandSpec spec = CommandSpec.forAnnotatedObject(command);
    if (!standalone) {
      spec.addMixin("ranks", CommandSpec.forAnnotatedObject(command.ranks));
    }
    return new CommandLine(
        spec.addMixin("job", CommandSpec.forAnnotatedObject(command.options))
            .addMixin("sample", command.sample));
  }

  @Override
  public Integer call() throws LaunchException, IOException, InterruptedException {
    var executable = new Executable(sample.userObject().getClass().getName(), ClassPath.EMPTY);
    return RunCommand.launch(
        options.toSpec(ranks.count, defaultRanks), executable, sampleArguments());
  }

  /** The part of the command line that was meant for the sample. */
  private List<String> sampleArguments() {
    var arguments = new ArrayList<String>();
    for (OptionSpec option : sample.options()) {
      for (String value : option.originalStringValues()) {
        arguments.add(option.longestName() + (option.arity().max() == 0 ? "" : "=" + value));
      }
    }
    arguments.add("--");
    for (ArgSpec positional : sample.positionalParameters()) {
      arguments.addAll(positional.originalStringValues());
    }
    return arguments;
  }
}

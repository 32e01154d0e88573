package io.parley.internal.cli;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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
  @Option(
      names = "-n",
      paramLabel = "RANKS",
      description = "How many ranks (default: ${DEFAULT-VALUE}).")
  int ranks = 4;

  @Mixin JobOptions options = new JobOptions();

  private final CommandSpec sample;

  private SampleCommand(CommandSpec sample) {
    this.sample = sample;
  }

  static CommandLine commandLine(Object sample) {
    CommandSpec sampleSpec = CommandSpec.forAnnotatedObject(sample);
    return new CommandLine(
        CommandSpec.forAnnotatedObject(new SampleCommand(sampleSpec))
            .addMixin("sample", sampleSpec));
  }

  @Override
  public Integer call() throws LaunchException, IOException, InterruptedException {
    var executable = new Executable(sample.userObject().getClass().getName(), ClassPath.EMPTY);
    return Job.run(options.toSpec(ranks), executable, sampleArguments());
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

package io.parley.internal.cli;

import static java.util.function.Predicate.not;

import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** A command line that cannot be parsed: what is wrong, and what may have been meant. */
record UsageMistake(String message, Optional<String> meant) {
  /** Returns the exit status. */
  static int report(ParameterException failure) {
    CommandLine command = failure.getCommandLine();
    UsageMistake mistake = of(failure);
    PrintWriter err = command.getErr();
    err.println("parley: " + mistake.message);
    mistake.meant.ifPresent(meant -> err.println("Did you mean '" + meant + "'?"));
    if (mistake.meant.isEmpty() && !command.getSubcommands().isEmpty()) {
      command.usage(err);
    } else {
      err.println("Try '" + command.getCommandSpec().qualifiedName() + " --help'.");
    }
    return ExitCode.USAGE;
  }

  private static UsageMistake of(ParameterException failure) {
    CommandSpec command = failure.getCommandLine().getCommandSpec();
    // An unknown word comes first: what is missing after it is often only its consequence.
    List<String> unknown =
        failure instanceof UnmatchedArgumentException unmatched
            ? unmatched.getUnmatched()
            : failure.getCommandLine().getUnmatchedArguments();
    String word = unknown.isEmpty() ? "" : unknown.getFirst();
    if (word.startsWith("-")) {
      String option = word.split("=", 2)[0];
      return new UsageMistake(
          "Unknown option: '" + option + "'",
          Optional.of(String.join("' or '", suggestions(option, command)))
              .filter(not(String::isEmpty)));
    } else if (!word.isEmpty() && !command.subcommands().isEmpty()) {
      return unknownCommand(word, command);
    }
    return new UsageMistake(String.valueOf(failure.getMessage()), Optional.empty());
  }

  /** It may be a command of another level, as in "parley heat", or an option without its dashes. */
  private static UsageMistake unknownCommand(String word, CommandSpec parent) {
    var fullNames = new TreeMap<String, String>(String.CASE_INSENSITIVE_ORDER);
    collect(parent, fullNames);
    collect(parent.root(), fullNames);
    for (OptionSpec option : parent.options()) {
      fullNames.put(
          option.longestName().replaceFirst("^-+", ""),
          parent.qualifiedName() + " " + option.longestName());
    }
    String kind = parent.userObject() instanceof SampleCatalog ? "sample" : "command";
    return new UsageMistake(
        "Unknown " + kind + ": '" + word + "'",
        Optional.ofNullable(fullNames.get(word))
            .or(() -> suggestions(word, parent).stream().findFirst().map(fullNames::get)));
  }

  private static List<String> suggestions(String word, CommandSpec command) {
    return new UnmatchedArgumentException(command.commandLine(), List.of(word)).getSuggestions();
  }

  private static void collect(CommandSpec parent, Map<String, String> fullNames) {
    for (CommandLine child : parent.subcommands().values()) {
      fullNames.putIfAbsent(child.getCommandName(), child.getCommandSpec().qualifiedName());
      collect(child.getCommandSpec(), fullNames);
    }
  }
}

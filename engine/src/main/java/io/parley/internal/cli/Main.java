package io.parley.internal.cli;

import io.parley.internal.launcher.program.LaunchException;
import java.io.IOException;
import java.io.UncheckedIOException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;

/** The {@code parley} command. */
@Command(
    name = "parley",
    versionProvider = Version.class,
    description = "Runs MPI-style programs on the JVM.",
    footer = {"%nExamples:", "  parley sample heat -n 4", "  parley run --help"})
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = "--version",
      versionHelp = true,
      description = "Show the versions of Parley, its wire format and Java.")
  boolean version;

  private Main() {}

  public static void main(String[] args) throws IOException {
    System.exit(commandLine().execute(args));
  }

  public static CommandLine commandLine() throws IOException {
    var parley =
        new CommandLine(new Main())
            .addSubcommand(new CommandLine(new RunCommand()).setStopAtPositional(true))
            .addSubcommand(new CommandLine(new MpjrunCommand()).setStopAtPositional(true));
    SampleCatalog.addTo(parley);
    return parley
        .addSubcommand(new StatusCommand())
        .addSubcommand(new DoctorCommand())
        .addSubcommand(new ClasspathCommand())
        .setExpandAtFiles(false) // "@name" may be an argument of the program.
        .setAllowOptionsAsOptionParameters(true) // As in -J-Dkey=value.
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setParameterExceptionHandler((mistake, _) -> UsageMistake.report(mistake))
        .setExecutionExceptionHandler(Main::reportFailure);
  }

  private static int reportFailure(Exception failure, CommandLine command, ParseResult parsed)
      throws Exception {
    if (failure instanceof LaunchException) {
      command.getErr().println("parley: " + failure.getMessage());
      return ExitCode.USAGE;
    }
    if (failure instanceof IOException || failure instanceof UncheckedIOException) {
      command.getErr().println("parley: " + failure);
      return ExitCode.SOFTWARE;
    }
    throw failure;
  }
}

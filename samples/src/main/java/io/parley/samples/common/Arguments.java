package io.parley.samples.common;

import picocli.CommandLine;

/** Reads a sample's arguments at a rank, as the launcher did when it checked them. */
public final class Arguments {
  private Arguments() {}

  public static <T> T parse(T command, String... arguments) {
    CommandLine.ParseResult _ =
        new CommandLine(command)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .parseArgs(arguments);
    return command;
  }
}

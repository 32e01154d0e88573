package io.parley.samples.common;

import picocli.CommandLine;

/** Reads a sample's arguments at a rank, as the launcher did when it checked them. */
public final class Arguments {
  private Arguments() {}

  public static <T> T parse(T command, String... arguments) {
    CommandLine.ParseResult _ =
        new CommandLine(command, new AtRank())
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .parseArgs(arguments);
    return command;
  }

  /** Leaves output files unchecked: only rank 0 writes, and another host may lack the directory. */
  private static final class AtRank implements CommandLine.IFactory {
    @Override
    public <K> K create(Class<K> type) throws Exception {
      return type == OutputFile.Converter.class
          ? type.cast(new OutputFile.Converter(false))
          : CommandLine.defaultFactory().create(type);
    }
  }
}

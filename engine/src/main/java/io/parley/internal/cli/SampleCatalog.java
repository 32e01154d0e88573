package io.parley.internal.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/**
 * The {@code sample} command. The engine cannot depend on the samples, so a resource lists them.
 */
@Command(
    name = "sample",
    description = "Run one of the sample programs.",
    footer = {"%nExamples:", "  parley sample heat -n 4", "  parley sample solve --help"},
    synopsisSubcommandLabel = "SAMPLE",
    commandListHeading = "Samples:%n")
final class SampleCatalog {
  private static final String INDEX = "/META-INF/parley/samples";

  private SampleCatalog() {}

  /** Adds {@code sample}, and the commands that are samples underneath. */
  static void addTo(CommandLine parley) throws IOException {
    var catalog = new CommandLine(new SampleCatalog());
    parley.addSubcommand(catalog);
    for (String entry : entries()) {
      String[] words = entry.split(" ", 2);
      Object sample = instantiate(words[0]);
      switch (words.length == 1 ? "" : words[1]) {
        case "standalone" -> catalog.addSubcommand(SampleCommand.standalone(sample));
        case "command" -> parley.addSubcommand(SampleCommand.onRanks(sample, 2));
        default -> catalog.addSubcommand(SampleCommand.onRanks(sample, 4));
      }
    }
  }

  private static List<String> entries() throws IOException {
    try (InputStream index = SampleCatalog.class.getResourceAsStream(INDEX)) {
      String text = index == null ? "" : new String(index.readAllBytes(), UTF_8);
      return text.lines().filter(line -> !line.isBlank() && !line.startsWith("#")).toList();
    }
  }

  private static Object instantiate(String className) {
    try {
      return Class.forName(className).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalStateException(INDEX + " lists " + className + ", which cannot be made", e);
    }
  }
}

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
    synopsisSubcommandLabel = "SAMPLE",
    commandListHeading = "Samples:%n")
final class SampleCatalog {
  private static final String INDEX = "/META-INF/parley/samples";
  private static final String STANDALONE = " standalone";

  private SampleCatalog() {}

  static CommandLine commandLine() throws IOException {
    var catalog = new CommandLine(new SampleCatalog());
    for (String entry : entries()) {
      boolean standalone = entry.endsWith(STANDALONE);
      Object sample = instantiate(entry.replace(STANDALONE, ""));
      catalog.addSubcommand(SampleCommand.commandLine(sample, standalone));
    }
    return catalog;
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

package io.parley.samples.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Parley;
import io.parley.internal.cli.Main;
import io.parley.testkit.Simulation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the types, settings and command line to their committed listing. */
class PublicApiTest {
  private static final Path LISTING = Path.of("../build/public-api.txt");
  private static final String REWRITE = "mvn -Dquick test -Dtest=PublicApiTest -Dapi=fix";

  @Test
  void theListingIsCurrent() throws Exception {
    var now = new ArrayList<String>();
    now.add(
        "# Parley's public interface. Lines may be added; changing or removing one breaks users.");
    now.add("# To rewrite this file: " + REWRITE);
    addSection(now, "Types", types());
    addSection(now, "Settings, with their defaults", ApiListing.ofSettings());
    addSection(now, "Command line", ApiListing.ofCommand(Main.commandLine()));
    if ("fix".equals(System.getProperty("api"))) {
      Files.write(LISTING, now);
    }
    List<String> differences = differences(Files.readAllLines(LISTING), now);
    assertThat(differences)
        .withFailMessage(
            "The public interface differs from build/public-api.txt:%n%s%nIf that is meant: %s",
            String.join("\n", differences), REWRITE)
        .isEmpty();
  }

  @Test
  void noSignatureMentionsAnInternalType() throws Exception {
    assertThat(leaks(types())).isEmpty();
  }

  @Test
  void aChangeIsReportedByName() {
    assertThat(differences(List.of("A.kept()", "A.f(int)"), List.of("A.f(long)", "A.kept()")))
        .containsExactly("  removed: A.f(int)", "  added:   A.f(long)");
  }

  @Test
  void anInternalTypeIsFoundWhereverASignatureHidesIt() throws Exception {
    assertThat(leaks(ApiListing.ofType(Leaky.class)))
        .map(line -> line.replaceFirst(".*Leaky\\.(\\w+).*", "$1"))
        .containsExactly("argument", "bound", "field", "inherited");
  }

  interface Hidden {
    Main[] inherited();
  }

  public abstract static class Leaky implements Hidden {
    protected Main field;

    public abstract void argument(List<? extends Main> mains);

    public abstract <T extends List<Main>> T bound(T list);

    public abstract int innocent();

    abstract Main notPublic();
  }

  private static List<String> types() throws Exception {
    return Stream.of(
            ApiListing.ofPackage(Parley.class),
            ApiListing.ofPackage(Simulation.class),
            ApiListing.ofPackage(mpi.MPI.class))
        .flatMap(List::stream)
        .toList();
  }

  private static void addSection(List<String> listing, String title, List<String> lines) {
    assertThat(lines).as(title).isNotEmpty();
    listing.addAll(List.of("", "# " + title));
    listing.addAll(lines);
  }

  private static List<String> leaks(List<String> lines) {
    return lines.stream().filter(line -> line.contains(".internal.")).toList();
  }

  private static List<String> differences(List<String> before, List<String> now) {
    return Stream.concat(
            before.stream().filter(line -> !now.contains(line)).map("  removed: "::concat),
            now.stream().filter(line -> !before.contains(line)).map("  added:   "::concat))
        .toList();
  }
}

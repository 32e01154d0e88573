package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.cli.Main;
import io.parley.internal.wire.Header;
import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;

/** Help, versions and suggestions. It is here because this module's class path has the samples. */
class HelpTest {
  private static final Pattern EXAMPLE = Pattern.compile("parley [^)\\n]+");

  static Stream<String> commands() throws IOException {
    return namesFrom(Main.commandLine());
  }

  @ParameterizedTest
  @MethodSource("commands")
  void everyCommandShowsExamplesOfItselfThatParse(String command) throws IOException {
    Outcome help = execute(command + " --help");
    assertThat(help.status()).isZero();
    assertThat(help.err()).isEmpty();
    assertThat(help.out()).startsWith("Usage: " + command).contains("\nExample");

    String footer = help.out().substring(help.out().indexOf("\nExample"));
    List<String> examples = EXAMPLE.matcher(footer).results().map(found -> found.group()).toList();
    assertThat(examples).isNotEmpty().allMatch(example -> example.startsWith(command));
    for (String example : examples) {
      assertThat(Main.commandLine().parseArgs(argumentsOf(example)).hasSubcommand()).isTrue();
    }
  }

  @Test
  void theVersionNamesTheReleaseTheWireAndJava() throws IOException {
    Outcome outcome = execute("parley --version");
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out().lines())
        .satisfiesExactly(
            line -> assertThat(line).matches("parley (\\d+\\.\\d+\\S*|\\(development build\\))"),
            line -> assertThat(line).isEqualTo("wire version " + Header.WIRE_VERSION),
            line -> assertThat(line).startsWith("Java " + Runtime.version()));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          docter                      | command: 'docter'      | parley doctor
          benchmark                   | command: 'benchmark'   | parley bench
          heat -n 4                   | command: 'heat'        | parley sample heat
          version                     | command: 'version'     | parley --version
          sample CG                   | sample: 'CG'           | parley sample cg
          sample bench                | sample: 'bench'        | parley bench
          sample weather              | sample: 'weather'      | parley sample heat
          --verison                   | option: '--verison'    | --version
          run -n 2 --tag-outptu Hello | option: '--tag-outptu' | --tag-output
          run -n 2 --keep Hello       | option: '--keep'       | --keep-going
          run -n 2 -cp lib Hello      | option: '-cp'          | --cp
          run --n 2 Hello             | option: '--n'          | -n' or '-np
          """)
  void aSlipGetsASuggestion(String arguments, String unknown, String meant) throws IOException {
    Outcome outcome = execute("parley " + arguments);
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.err().lines())
        .hasSize(3)
        .startsWith("parley: Unknown " + unknown, "Did you mean '" + meant + "'?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "walk",
        "rnu -n 2 Hello",
        "sample haet -n 4",
        "run -n 2 --oversubscribe Hello",
        "run -n 2 --lnik=tcp Hello",
        "sample heat --gird 64"
      })
  void aWordThatResemblesNoNameGetsNoSuggestion(String arguments) throws IOException {
    Outcome outcome = execute("parley " + arguments);
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).startsWith("parley: Unknown").doesNotContain("Did you mean");
  }

  private static Stream<String> namesFrom(CommandLine command) {
    return Stream.concat(
        Stream.of(command.getCommandSpec().qualifiedName()),
        command.getSubcommands().values().stream().flatMap(HelpTest::namesFrom));
  }

  private static String[] argumentsOf(String line) {
    return line.substring("parley ".length()).split(" ");
  }

  private static Outcome execute(String line) throws IOException {
    var out = new StringWriter();
    var err = new StringWriter();
    int status =
        Main.commandLine()
            .setColorScheme(CommandLine.Help.defaultColorScheme(CommandLine.Help.Ansi.OFF))
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(argumentsOf(line));
    return new Outcome(status, out.toString(), err.toString());
  }
}

package io.parley.samples.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine.Option;

class OutputFileTest {
  private static final OutputFile.Content NEW = out -> out.write("new".getBytes(UTF_8));

  @TempDir Path directory;

  @Test
  void aNewFileGetsTheUsualPermissions() throws IOException {
    Path usual = Files.createFile(directory.resolve("usual"));
    Path file = directory.resolve("x");
    assertThat(write(file, NEW)).isEqualTo(new Outcome(0, "Wrote " + file + "\n", ""));
    assertThat(file).hasContent("new");
    assertThat(Files.getPosixFilePermissions(file)).isEqualTo(Files.getPosixFilePermissions(usual));
    assertThat(directory.toFile().list()).containsOnly("usual", "x");
  }

  @Test
  void replacingKeepsTheLinkAndThePermissions() throws IOException {
    Path file = Files.writeString(directory.resolve("x"), "old and longer");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    Path link = Files.createSymbolicLink(directory.resolve("link"), file);
    assertThat(write(link, NEW).status()).isZero();
    assertThat(link).isSymbolicLink();
    assertThat(file).hasContent("new");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-r-----");
  }

  @Test
  void aFailureHalfWayLeavesTheOldFileAndNoDraft() throws IOException {
    Path file = Files.writeString(directory.resolve("x"), "old");
    Outcome outcome =
        write(
            file,
            out -> {
              out.write(new byte[100_000]);
              throw new IOException("disk full");
            });
    assertThat(outcome.status()).isOne();
    assertThat(outcome.err()).contains("Cannot write " + file, "disk full");
    assertThat(file).hasContent("old");
    assertThat(directory.toFile().list()).containsOnly("x");
  }

  /** As do two jobs in containers, which may have one process number and share a directory. */
  @Test
  void twoWritersInOneDirectoryKeepApart() {
    Path first = directory.resolve("first");
    Path second = directory.resolve("second");
    Outcome outcome =
        write(
            first,
            out -> {
              out.write("outer".getBytes(UTF_8));
              assertThat(new OutputFile(second).write(NEW)).isTrue();
            });
    assertThat(outcome.status()).isZero();
    assertThat(first).hasContent("outer");
    assertThat(second).hasContent("new");
  }

  @Test
  void aHopelessPathIsRefusedBeforeTheWork() {
    var converter = new OutputFile.Converter();
    assertThatThrownBy(() -> converter.convert(directory.toString()))
        .hasMessageContaining("is a directory");
    assertThatThrownBy(() -> converter.convert(directory + "/absent/x"))
        .hasMessage("there is no directory " + directory + "/absent");
  }

  @Test
  void aRankMindsAMissingDirectoryOnlyWhenItWrites() {
    class Sample {
      @Option(names = "--out", converter = OutputFile.Converter.class)
      OutputFile out;
    }
    Path file = directory.resolve("absent/x");
    Sample sample = Arguments.parse(new Sample(), "--out=" + file);

    Outcome outcome = Console.capture(() -> sample.out.write(NEW) ? 0 : 1);
    assertThat(outcome.status()).isOne();
    assertThat(outcome.err()).contains("Cannot write " + file).doesNotContain("\tat ");
  }

  @Test
  void itKnowsItsOwnFileByAnyName() throws IOException {
    Path file = directory.resolve("x");
    var output = new OutputFile(file);
    assertThat(output.isSameAs(directory.resolve("./x"))).isTrue();
    assertThat(output.isSameAs(directory.resolve("y"))).isFalse();
    assertThat(
            output.isSameAs(
                Files.createSymbolicLink(directory.resolve("link"), Files.createFile(file))))
        .isTrue();
  }

  private static Outcome write(Path file, OutputFile.Content content) {
    return Console.capture(
        () -> new OutputFile.Converter().convert(file.toString()).write(content) ? 0 : 1);
  }
}

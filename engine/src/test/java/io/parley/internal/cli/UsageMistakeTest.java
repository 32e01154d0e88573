package io.parley.internal.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mistakes that the launcher finds before it starts any rank. */
class UsageMistakeTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          walk                                       | walk
          run Hello                                  | -n
          run -n 2                                   | PROGRAM
          run -n 0 Hello                             | -n must be from 1
          run -n two Hello                           | two
          run -n 2 --tag-outptu Hello                | --tag-outptu
          run -n 2 --link pigeon Hello               | pigeon
          run -n 2 -JXmx1g Hello                     | -J-Xmx2g
          run -n 2 -Dparley.shortcat=on Hello        | parley.shortcat
          run -n 2 -Dparley.shortcut=sometimes Hello | sometimes
          run -n 2 -Dparley.rank=1 Hello             | the launcher sets parley.rank
          run -n 2 --cp no-such-place Hello          | no-such-place
          run -n 2 Absent.java                       | Absent.java
          run -n 2 absent.jar                        | absent.jar
          run -n 2 some/script.sh                    | some/script.sh
          sample cold                                | cold
          """)
  void theMessageNamesTheMistake(String arguments, String named) throws IOException {
    assertThat(complaintAbout(arguments.split(" ")).lines().findFirst().orElseThrow())
        .contains(named);
  }

  @Test
  void aJarNeedsAMainClass() throws IOException {
    Path jar = directory.resolve("library.jar");
    new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
    assertThat(complaintAbout("run", "-n", "2", jar.toString())).contains("no Main-Class", "--cp");
  }

  @Test
  void aJarMustBeOne() throws IOException {
    Path jar = Files.writeString(directory.resolve("text.jar"), "text");
    assertThat(complaintAbout("run", "-n", "2", jar.toString())).contains("text.jar is not a jar");
  }

  @Test
  void aSourceFileNeedsAClass() throws IOException {
    Path source = Files.writeString(directory.resolve("Empty.java"), "");
    assertThat(complaintAbout("run", "-n", "2", source.toString())).contains("declares no class");
  }

  private static String complaintAbout(String... arguments) throws IOException {
    var err = new StringWriter();
    assertThat(Main.commandLine().setErr(new PrintWriter(err)).execute(arguments)).isEqualTo(2);
    assertThat(err.toString()).startsWith("parley: ").doesNotContain("\tat ");
    return err.toString();
  }
}

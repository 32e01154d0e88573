package io.parley.samples.launcher;

import static io.parley.samples.launcher.Launch.runParley;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The forms a program may take, and what reaches it. */
class RunTest {
  @TempDir Path directory;

  @Test
  void aCompactSourceFileRunsAsOneQuietJob() throws Exception {
    write(
        "with space/Sum.java",
        """
        import io.parley.*;

        void main() {
          try (var world = Parley.init()) {
            IO.println(world.allReduce(world.rank() + 1L, Op.SUM) + " " + IO.readln());
          }
        }
        """);
    try (Launch launch =
        Launch.parley(
            directory, "run", "-n", "2", "--link", "ipc", "--tag-output", "with space/Sum.java")) {
      Outcome outcome = launch.finish("typed\n");
      assertThat(outcome.err()).isEmpty();
      assertThat(outcome.out().lines()).containsExactlyInAnyOrder("[0] 3 typed", "[1] 3 null");
      assertThat(outcome.status()).isZero();
    }
    assertThat(directory.resolve("with space").toFile().list()).containsExactly("Sum.java");
  }

  @Test
  void argumentsPropertiesAndFlagsArriveIntact() throws Exception {
    write(
        "src/util/Joiner.java",
        "package util; public class Joiner { public static String BAR = \"|\"; }");
    write(
        "src/app/Echo.java",
        """
        package app;

        record NotTheMainClass() {}

        public class Echo {
          public static void main(String[] args) {
            System.out.println(String.join(util.Joiner.BAR, args));
            System.out.print(System.getProperty("a") + "," + System.getProperty("b"));
          }
        }
        """);
    Outcome outcome =
        runParley(
            directory,
            "run",
            "-n",
            "1",
            "-Da=x=y z",
            "-J-Db=2",
            "src/app/Echo.java",
            "--",
            "-n",
            "9",
            "--help",
            "",
            "two words",
            "@src/app/Echo.java",
            "\"q\"",
            "${user.home}",
            "--",
            "-Dc=3");
    assertThat(outcome)
        .isEqualTo(
            new Outcome(
                0,
                "--|-n|9|--help||two words|@src/app/Echo.java|\"q\"|${user.home}|--|-Dc=3\nx=y z,2",
                ""));
  }

  @Test
  @Tag("long")
  void aJarOrAClassRunsAndAWildcardServesTheCompiler() throws Exception {
    Path source =
        write("Hi.java", "public class Hi { public static void main() { IO.println(\"hi\"); } }");
    String classes = directory.resolve("classes").toString();
    String jar = directory.resolve("hi.jar").toString();
    runTool("javac", "-d", classes, source.toString());
    runTool("jar", "--create", "--file", jar, "--main-class", "Hi", "-C", classes, ".");
    Files.delete(source);
    write("User.java", "void main() { Hi.main(); }");

    var greeted = new Outcome(0, "hi\n", "");
    assertThat(runParley(directory, "run", "-n", "1", "hi.jar")).isEqualTo(greeted);
    assertThat(runParley(directory, "run", "-n", "1", "--cp", "classes", "Hi")).isEqualTo(greeted);
    assertThat(runParley(directory, "run", "-n", "1", "--cp", "*", "User.java")).isEqualTo(greeted);
  }

  @Test
  void aCompileErrorIsShownOnce() throws Exception {
    write("Broken.java", "void main() { int x = missing; }");
    Outcome outcome = runParley(directory, "run", "-n", "3", "Broken.java");
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err())
        .containsOnlyOnce("Broken.java:1: error")
        .endsWith("parley: Broken.java does not compile\n");
  }

  @Test
  void aMissingClassIsReportedOnce() throws Exception {
    Outcome outcome = runParley(directory, "run", "-n", "3", "no.Such");
    assertThat(outcome.status()).isNotZero();
    assertThat(outcome.err()).hasLineCount(1).contains("no class no.Such", "--cp");
  }

  @Test
  @Tag("long")
  void classpathIsOneLineOfAbsolutePathsThatPlainJavaCanUse() throws Exception {
    String printed = runParley(directory, "classpath").out();
    assertThat(printed).hasLineCount(1);
    assertThat(printed.strip().split(File.pathSeparator)).allMatch(e -> Path.of(e).isAbsolute());

    write(
        "Alone.java",
        "void main() { try (var w = io.parley.Parley.init()) { IO.println(w.size()); } }");
    var java = new ProcessBuilder(Launch.JAVA, "-cp", printed.strip(), "Alone.java");
    try (Launch launch = new Launch(java.directory(directory.toFile()))) {
      Outcome outcome = launch.finish("");
      assertThat(outcome.out()).as(outcome.err()).isEqualTo("1\n");
      assertThat(outcome.status()).isZero();
    }
  }

  private Path write(String name, String text) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.writeString(file, text);
  }

  private static void runTool(String name, String... arguments) {
    assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
        .isZero();
  }
}

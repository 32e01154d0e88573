package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * {@code parley mpjrun}, and the calls of {@code mpi.MPI}, which need a class loader for each rank.
 */
@Timeout(120)
@Tag("long")
class MpjrunTest {
  private static final String PROGRAM =
      """
      import java.nio.file.*;
      import java.util.*;
      import mpi.*;

      class Hello {
        record Note(int from) implements java.io.Serializable {}

        public static void main(String[] args) {
          boolean before = MPI.Initialized();
          String[] own = MPI.Init(args);
          double start = MPI.Wtime();
          int rank = MPI.COMM_WORLD.Rank();
          if (rank == 1 && List.of(own).contains("abort")) {
            MPI.COMM_WORLD.Abort(5);
          } else if (rank == 1 && List.of(own).contains("fatal")) {
            MPI.COMM_WORLD.Errhandler_set(MPI.ERRORS_ARE_FATAL);
            try {
              MPI.COMM_WORLD.Send(new int[1], 0, 1, MPI.INT, 9, 0);
            } catch (MPIException swallowed) {
            }
          }
          Note[] note = {new Note(rank)};
          MPI.Buffer_attach(new byte[1000]);
          MPI.COMM_WORLD.Bsend(note, 0, 1, MPI.OBJECT, 1 - rank, 0);
          MPI.COMM_WORLD.Recv(note, 0, 1, MPI.OBJECT, 1 - rank, 0);
          MPI.Buffer_detach();
          boolean sound =
              !before && MPI.Initialized() && MPI.COMM_SELF.Size() == 1 && MPI.Wtime() - start >= MPI.Wtick()
                  && !MPI.Get_processor_name().isEmpty();
          System.out.println(
              List.of(args) + " " + List.of(own) + " " + note[0] + " " + sound + " " + System.getProperty("colour") + " "
                  + Path.of("").toAbsolutePath().getFileName());
          MPI.Finalize();
        }
      }
      """;

  @TempDir Path directory;

  @BeforeEach
  void writeTheProgram() throws IOException {
    Files.writeString(directory.resolve("Hello.java"), PROGRAM);
    Files.createDirectory(directory.resolve("work"));
  }

  @Test
  void mainGetsThreeLeadingArgumentsAndEachRankItsOwnClasses() throws Exception {
    assertThat(
            linesOf(
                "mpjrun",
                "-np",
                "2",
                "-cp",
                "gone/mpj.jar",
                "-Dcolour=red",
                "-J-Xss2m",
                "-wdir",
                "work",
                "Hello.java",
                "-np"))
        .containsExactlyInAnyOrder(
            "[0, 2, smpdev, -np] [-np] Note[from=1] true red work",
            "[1, 2, smpdev, -np] [-np] Note[from=0] true red work");
  }

  @Test
  void aJarRunsAsProcessesOnTheMachinesOfAFile() throws Exception {
    Path classes = Files.createDirectory(directory.resolve("classes"));
    assertThat(
            tool(
                "javac",
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                "-d",
                classes.toString(),
                directory.resolve("Hello.java").toString()))
        .isZero();
    assertThat(
            tool(
                "jar",
                "cfe",
                directory.resolve("app.jar").toString(),
                "Hello",
                "-C",
                classes.toString(),
                "."))
        .isZero();
    Files.writeString(directory.resolve("hosts"), "localhost\n");
    assertThat(
            linesOf(
                "mpjrun",
                "-np",
                "2",
                "-dev",
                "niodev",
                "-machinesfile",
                "hosts",
                "-wdir",
                "work",
                "-jar",
                "app.jar",
                "-x"))
        .containsExactlyInAnyOrder(
            "[0, 2, niodev, -x] [-x] Note[from=1] true null work",
            "[1, 2, niodev, -x] [-x] Note[from=0] true null work");
  }

  @Test
  void underRunInitKeepsEveryArgument() throws Exception {
    assertThat(linesOf("run", "-n", "2", "Hello.java", "a"))
        .hasSize(2)
        .allMatch(line -> line.startsWith("[a] [a] Note"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"abort", "fatal"})
  void abortAndAFatalErrorEndTheJob(String how) throws Exception {
    Outcome outcome = Launch.runParley(directory, "mpjrun", "-np", "2", "Hello.java", how);
    assertThat(outcome.status()).as(outcome.err()).isEqualTo(how.equals("abort") ? 5 : 1);
    assertThat(outcome.out()).isEmpty();
  }

  @Test
  void mistakesNameTheirFlag() throws Exception {
    assertThat(Launch.runParley(directory, "mpjrun", "-wdir", "gone", "Hello").err())
        .contains("-wdir names");
    assertThat(Launch.runParley(directory, "mpjrun", "-jar", "Hello").err())
        .contains("-jar must be followed");
    assertThat(Launch.runParley(directory, "mpjrun", "Absent").err())
        .contains("no class Absent", "-cp");
  }

  private List<String> linesOf(String... arguments) throws Exception {
    Outcome outcome = Launch.runParley(directory, arguments);
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome.out().lines().toList();
  }

  private static int tool(String name, String... arguments) {
    return java.util.spi.ToolProvider.findFirst(name)
        .orElseThrow()
        .run(System.out, System.err, arguments);
  }
}

package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code doctor} says, and that jobs still run where it finds something missing. */
@Tag("long")
class DoctorTest {
  private static final boolean CI = "true".equals(System.getenv("CI"));
  private static final String NO_LIBFABRIC = "-Dparley-libfabric-library=libmissing.so.1";

  @TempDir Path directory;

  @Test
  void itTriesEverythingAndPrintsTheTableThatSendsUse() throws Exception {
    Outcome doctor = Launch.runParley(directory, "doctor", "-Dparley.eager-limit=1KiB");
    assumeTrue(CI || !doctor.out().contains("unavailable"), doctor.out());

    assertThat(doctor.status()).isZero();
    assertThat(doctor.err()).isEmpty();
    assertThat(doctor.out())
        .doesNotContain("unavailable")
        .containsPattern("libfabric +works: provider")
        .containsPattern("any +any +from 0 +eager")
        .containsPattern("heap +heap +from 1025 +stream")
        .containsPattern("heap +heap +from 1025 +stream\n")
        .containsPattern("native +heap +from 1025 +stream; get \\(cma\\) if the sender is busy")
        .containsPattern(
            "newArena +newArena +from 16384 +half get \\(mapped\\), half put \\(mapped\\)");
    assertThat(Launch.runParley(directory, job("-Dparley.rendezvous=get")).out())
        .isEqualTo("intact, got\nintact, got\n");
  }

  @Test
  void withCmaDeniedAndLibfabricAbsentJobsRunAndItSaysWhyTheyAreSlower() throws Exception {
    Outcome doctor = withoutCma("doctor", NO_LIBFABRIC);
    assertThat(doctor.status()).as(doctor.err()).isZero();
    assertThat(doctor.out())
        .containsPattern("cma +unavailable: .*not permitted\n.*streamed.*ptrace_scope")
        .containsPattern("libfabric +unavailable: .*libfabric1")
        .containsPattern("native +heap +from \\d+ +stream\n");

    assertThat(withoutCma(job("-Dparley.rendezvous=get", NO_LIBFABRIC)))
        .isEqualTo(new Outcome(0, "intact, streamed\nintact, got\n", ""));
  }

  @Test
  void forcingABackEndThatIsUnavailableIsAnError() throws Exception {
    Outcome denied = withoutCma(job("-Dparley.remote-memory=cma"));
    assertThat(denied.status()).isNotZero();
    assertThat(denied.err())
        .contains("parley.remote-memory is cma, which is unavailable", "not permitted");

    Outcome absent =
        Launch.runParley(directory, job("-Dparley.remote-memory=libfabric", NO_LIBFABRIC));
    assertThat(absent.status()).isNotZero();
    assertThat(absent.err())
        .contains("parley.remote-memory is libfabric, which is unavailable", "libfabric1");
  }

  private static String[] job(String... options) {
    return Stream.of(
            List.of("run", "-n", "2", "-J-XX:TieredStopAtLevel=1"),
            List.of(options),
            List.of(LargeMessages.class.getName()))
        .flatMap(List::stream)
        .toArray(String[]::new);
  }

  private Outcome withoutCma(String... arguments) throws Exception {
    assumeTrue(CI || System.getProperty("os.name").equals("Linux"), "seccomp is Linux's");
    var command = new ArrayList<>(Launch.java(WithoutCma.class.getName()));
    command.addAll(Launch.java(Launch.LAUNCHER));
    command.addAll(List.of(arguments));
    try (var launch = new Launch(new ProcessBuilder(command).directory(directory.toFile()))) {
      return launch.finish("");
    }
  }
}

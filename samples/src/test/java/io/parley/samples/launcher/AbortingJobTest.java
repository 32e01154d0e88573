package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("long")
class AbortingJobTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"--keep-going, 7, 7", "--threads, 0, 0", "--threads --keep-going, 256, 1"})
  void theJobEndsNowWithThatStatus(String options, String asked, int status) throws Exception {
    Files.writeString(
        directory.resolve("Aborting.java"),
        """
        import io.parley.*;

        void main(String[] args) throws Exception {
          Communicator world = Parley.init();
          world.barrier();
          if (world.rank() == 1) {
            IO.print("last words");
            world.abort(Integer.parseInt(args[0]));
            IO.print(" and more");
          }
          Thread.sleep(1_000_000);
        }
        """);
    Outcome outcome =
        Launch.runParley(directory, ("run -n 2 " + options + " Aborting.java " + asked).split(" "));
    assertThat(outcome.err()).isEqualTo("parley: rank 1 called abort with status " + status + "\n");
    assertThat(outcome.status()).isEqualTo(status);
    assertThat(outcome.out().strip()).isEqualTo("last words");
  }
}

package io.parley.samples.bulk;

import static io.parley.samples.launcher.Launch.runParley;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class BulkTest {
  @TempDir Path directory;

  /** The sample ends with an error if a round's checksum is wrong. */
  @Test
  void everyCarrierDeliversBothSizes() throws Exception {
    Outcome outcome = runParley(directory, "sample", "bulk", "--rounds", "1", "--millis", "50");
    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out())
        .containsSubsequence(
            "64 MiB  Parley, messages",
            "64 MiB  Parley, fetch",
            "64 MiB  Parley, tell",
            "64 MiB  Artery",
            "1 MiB  Parley, messages",
            "1 MiB  Parley, fetch",
            "1 MiB  Parley, tell",
            "1 MiB  Artery");
  }
}

package io.parley.samples.heat;

import static io.parley.samples.launcher.Launch.runParley;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Launch.Outcome;
import java.awt.Color;
import java.awt.image.BufferedImage;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeatTest {
  @TempDir Path directory;

  @Test
  void fourProcessesSolveCheckAndDraw() throws Exception {
    Outcome outcome =
        runParley(directory, "sample", "heat", "--grid", "48", "-n", "4", "--out", "my plate.png");
    assertThat(outcome.err()).isEmpty();
    assertThat(outcome.status()).isZero();
    assertThat(outcome.out())
        .containsSubsequence("48 x 48", "2 x 2 tiles", "sweep", "PASSED", "Wrote my plate.png")
        .containsOnlyOnce("PASSED");

    BufferedImage picture = ImageIO.read(directory.resolve("my plate.png").toFile());
    var hot = new Color(picture.getRGB(180, 40));
    var cold = new Color(picture.getRGB(350, 665));
    assertThat(hot.getRed()).isGreaterThan(200);
    assertThat(cold.getRed()).isLessThan(30);
  }

  @ParameterizedTest
  @CsvSource({
    "--grid, 3, from 8 to 4096",
    "--out, absent/heat.png, no directory",
    "--gird, 64, Unknown option"
  })
  void aBadOptionIsReportedOnce(String option, String value, String hint) throws Exception {
    Outcome outcome = runParley(directory, "sample", "heat", option, value);
    assertThat(outcome.status()).isEqualTo(2);
    assertThat(outcome.err()).containsOnlyOnce(option).containsOnlyOnce(hint);
    assertThat(outcome.out()).isEmpty();
  }
}

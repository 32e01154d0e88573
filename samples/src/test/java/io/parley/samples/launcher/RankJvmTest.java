package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the launcher's JVM flags do in a rank, and that the manual's ways to undo them work. */
class RankJvmTest {
  @TempDir Path directory;

  /** Calls its own code and Parley's too seldom for the usual thresholds. */
  static final class Reporter {
    private Reporter() {}

    static void main() throws JMException {
      for (int i = 0; i < 90; i++) {
        Buffer _ = half(Buffer.of(new double[2]));
      }
      var compiled =
          (String)
              ManagementFactory.getPlatformMBeanServer()
                  .invoke(
                      new ObjectName("com.sun.management:type=DiagnosticCommand"),
                      "compilerCodelist",
                      null,
                      null);
      System.out.println("Parley compiled: " + compiled.contains("Contiguous.properSlice"));
      System.out.println("program compiled: " + compiled.contains("Reporter.half"));
    }

    private static Buffer half(Buffer whole) {
      return whole.slice(0, 1);
    }
  }

  @Test
  void onlyParleyIsCompiledEarly() throws Exception {
    assertThat(report()).containsExactly("Parley compiled: true", "program compiled: false");
  }

  @Test
  void aUsersOwnFlagsWin() throws Exception {
    assertThat(report("-J-XX:CompileCommand=CompileThresholdScaling,io.parley.internal.*::*,1.0"))
        .containsExactly("Parley compiled: false", "program compiled: false");
  }

  private List<String> report(String... options) throws Exception {
    // -Xbatch has a caller wait for each compilation, so that the list does not depend on timing.
    var words = new ArrayList<>(List.of("run", "-n=1", "-J-Xbatch"));
    words.addAll(List.of(options));
    words.add(Reporter.class.getName());
    Launch.Outcome outcome = Launch.runParley(directory, words.toArray(String[]::new));
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome.out().lines().toList();
  }
}

package io.parley.simulation;

import static io.parley.Communicator.ANY_SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.testkit.Simulation;
import io.parley.testkit.Trace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a run that passes leaves behind, and that its seed alone decides it. */
class TraceTest {
  @Test
  void aTraceListsAndDrawsTheMessages() {
    Trace trace =
        Simulation.ranks(2)
            .run(
                world -> {
                  if (world.rank() == 0) {
                    world.send(Buffer.of(new double[3]), 1, 7);
                  } else {
                    world.receive(Buffer.of(new double[3]), 0, 7);
                  }
                });
    assertThat(trace.messages())
        .singleElement()
        .asString()
        .startsWith("rank 0 -> rank 1: tag 7, 3 doubles; send at ")
        .contains("taken by receive at ");
    assertThat(trace.mermaid().lines())
        .containsExactly(
            "sequenceDiagram",
            "  participant R0",
            "  participant R1",
            "  R0->>R1: tag 7, 3 doubles");
  }

  @Test
  void sixtyFourRanksPassARingAndAnAllReduce() {
    Trace trace = Simulation.ranks(64).run(TraceTest::ringAndSum);
    assertThat(trace.messages()).filteredOn(line -> line.contains("tag 7")).hasSize(64);
  }

  @Test
  void differentSeedsGiveDifferentRuns() {
    assertThat(hashes()).doesNotHaveDuplicates();
  }

  @Test
  void aSeedGivesTheSameRunInAnotherJvmUnderLoad(@TempDir Path directory) throws Exception {
    Path out = directory.resolve("out");
    Path err = directory.resolve("err");
    Process other =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                UnderLoad.class.getName())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      List<Long> here = hashes();
      assertThat(other.waitFor(Duration.ofSeconds(100))).isTrue();
      assertThat(other.exitValue()).as(Files.readString(err)).isZero();
      assertThat(out).hasContent(here.toString());
    } finally {
      other.destroyForcibly();
    }
  }

  /** Prints the hashes while every core is busy. */
  static final class UnderLoad {
    private UnderLoad() {}

    public static void main(String[] args) {
      Simulation.ranks(1).run(Communicator::barrier); // Starting up under load would only be slow.
      for (int i = 0; i < Runtime.getRuntime().availableProcessors(); i++) {
        Thread.ofPlatform()
            .daemon()
            .start(
                () -> {
                  while (true) {
                    Thread.onSpinWait();
                  }
                });
      }
      System.out.println(hashes());
    }
  }

  private static List<Long> hashes() {
    return LongStream.range(0, 10)
        .mapToObj(seed -> Simulation.ranks(4).seed(seed).run(TraceTest::ringAndSum).traceHash())
        .toList();
  }

  private static void ringAndSum(Communicator world) {
    int size = world.size();
    int[] mine = new int[500];
    int[] theirs = new int[500];
    Arrays.fill(mine, world.rank());
    world.sendReceive(
        Buffer.of(mine), (world.rank() + 1) % size, 7, Buffer.of(theirs), ANY_SOURCE, 7);
    assertThat(theirs).containsOnly((world.rank() + size - 1) % size);
    assertThat(world.allReduce((long) theirs[0], Op.SUM)).isEqualTo(size * (size - 1L) / 2);
  }
}

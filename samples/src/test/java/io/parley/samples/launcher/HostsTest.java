package io.parley.samples.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.samples.launcher.Hosts.Host;
import io.parley.samples.launcher.Launch.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Jobs on three hosts. Starting one takes long, so each test checks several things. */
@Order(1) // The longest, and mostly waiting, so the others run beside it.
@Timeout(300)
@Tag("long")
class HostsTest {
  private static final String PROGRAM = AcrossHosts.class.getName();

  /** Long enough for Pekko to find a node unreachable. */
  private static final Duration SHORT_PARTITION = Duration.ofSeconds(5);

  private static final Duration PEER_TIMEOUT = Duration.ofSeconds(12);

  @TempDir Path directory;
  private Hosts hosts;

  @BeforeEach
  void makeHosts() throws Exception {
    Hosts.assumeAvailable();
    hosts = new Hosts(directory);
  }

  @AfterEach
  void removeHosts() throws IOException {
    if (hosts != null) {
      hosts.close();
    }
  }

  @Test
  void heatAcrossHostsGivesTheSameResultAsOnOneHost() throws Exception {
    Outcome alone =
        Launch.runParley(directory, "sample", "heat", "-n", "1", "--grid", "24", "--out", "1.png");
    // Only the address that alpha's ranks are told to bind lets Parley's ports through.
    hosts.alpha.drop("ip daddr != " + Hosts.SECOND_ADDRESS + " tcp dport 7400-7409");
    try (Launch job =
        hosts.launch(
            List.of("sample", "heat"),
            "alpha-second\nbravo\ncharlie\n",
            words("-n 3 -Dparley.port-range=7400-7409 --grid 24 --out 3.png"))) {
      Outcome spread = job.finish("");
      assertThat(spread.err()).isEmpty();
      assertThat(spread.status()).isZero();
      assertThat(spread.out()).contains("PASSED");
      assertThat(checksumOf(spread)).matches("\\p{XDigit}{8}").isEqualTo(checksumOf(alone));
      assertThat(directory.resolve("3.png")).hasSameBinaryContentAs(directory.resolve("1.png"));
    }
  }

  @Test
  void ranksGetArgumentsInputAndTheRightLinksAndEndWithTheLauncher() throws Exception {
    List<String> arguments =
        List.of("two  words", "", "it's \"so\"", "$HOME `id` \\ *;", "a\nb", "größe 熱 🔥", "-n");
    var command = words("-n 4 -Dparley.remote-memory=none " + PROGRAM + " describe");
    command.addAll(arguments);
    String input = "first line\nzwölf\n".repeat(10_000);
    try (Launch job =
        hosts.launch(List.of("run"), "alpha slots=2\r\nbravo:1\r\nroot@charlie\r\n", command)) {
      job.give(input);
      List<String> lines = job.awaitLines(17);
      for (int rank = 0; rank < 4; rank++) {
        assertThat(lines)
            .contains(
                rank + " arguments " + AcrossHosts.encode(arguments),
                rank + " input " + AcrossHosts.encode(List.of(rank == 0 ? input : "")),
                rank + " got " + AcrossHosts.RING_BYTES + " intact");
      }
      assertThat(lines)
          .contains(
              "0 is 0 of 2 on alpha",
              "1 is 1 of 2 on alpha",
              "2 is 0 of 1 on bravo",
              "3 is 0 of 1 on charlie");
      assertThat(hosts.bravo.receivedBytes("eth0")).isGreaterThan(AcrossHosts.RING_BYTES);
      assertThat(hosts.alpha.receivedBytes("lo")).isLessThan(AcrossHosts.RING_BYTES / 4);

      String secret =
          lines.stream()
              .filter(line -> line.startsWith("secret "))
              .findFirst()
              .orElseThrow()
              .substring("secret ".length());
      assertThat(secret).hasSizeGreaterThanOrEqualTo(32);
      assertThat(hosts.commandLines())
          .noneMatch(line -> line.contains(secret))
          .filteredOn(line -> line.contains("RankMain"))
          .hasSize(4);

      job.handle().children().forEach(ProcessHandle::destroyForcibly);
      awaitNothingLeft();
    }
  }

  @Test
  void udpRidesOutAPartitionAndMovesAGibibyteUnderLoss() throws Exception {
    try (Launch job =
        hosts.launch(
            List.of("run"),
            "bravo\ncharlie\n",
            words("-n 2 --link udp -Dparley.tls=off -J-Xmx1300m " + PROGRAM + " gibibyte"))) {
      job.awaitLines(2);
      partitionBriefly("udp", () -> job.awaitLines(2));
      assertThat(job.awaitLines(4))
          .contains("0 got 1048576 intact, sum 2", "1 got 1048576 intact, sum 2");

      for (Host host : List.of(hosts.bravo, hosts.charlie)) {
        host.drop("meta l4proto udp numgen random mod 100 < 2");
      }
      Files.createFile(directory.resolve("udp-next"));
      Outcome outcome = job.finish("");
      assertThat(outcome.status()).as(outcome.err()).isZero();
      assertThat(outcome.out()).contains("1 got 1073741824 intact");
      // A gibibyte is over 700,000 datagrams.
      assertThat(hosts.charlie.droppedPackets()).isGreaterThan(10_000);
    }
  }

  @Test
  void scheduledRanksRideOutAShortPartitionAndFailByNameAfterALongOne() throws Exception {
    String coordinator = hosts.alpha.address + ":7355";
    String timeout = "-Dparley.peer-timeout=" + PEER_TIMEOUT.toSeconds() + "s";
    try (Launch two = schedule(hosts.charlie, 2, coordinator, timeout);
        Launch one = schedule(hosts.bravo, 1, coordinator, timeout)) {
      for (Host early : List.of(hosts.bravo, hosts.charlie)) {
        Launch.eventually(early.name + " listens", () -> early.run("ss -Hltnp").contains("java"));
      }
      try (Launch zero = schedule(hosts.alpha, 0, coordinator, timeout)) {
        List<Launch> ranks = List.of(zero, one, two);
        for (Launch rank : ranks) {
          rank.awaitLines(1);
        }
        partitionBriefly("tcp", () -> two.awaitLines(1));
        for (Launch rank : ranks) {
          assertThat(rank.awaitLines(2).getLast()).endsWith("got 1048576 intact, sum 3");
        }

        hosts.cutOff(hosts.charlie);
        Files.createFile(directory.resolve("tcp-next"));
        for (Launch rank : ranks) {
          Outcome outcome = rank.finish("");
          assertThat(outcome.status()).as(outcome.err()).isZero();
          List<String> failures = outcome.out().lines().skip(2).toList();
          assertThat(failures).hasSize(3);
          // The lonely rank's barrier may name either of the others.
          assertThat(rank == two ? failures.subList(0, 2) : failures)
              .allSatisfy(
                  failure ->
                      assertThat(failure)
                          .contains(
                              rank == two ? "lost 0: " : "lost 2: ",
                              rank == two ? hosts.alpha.address : hosts.charlie.address,
                              "parley.peer-timeout"));
          assertThat(failures.getLast()).contains(" lost ");
        }
      }
    }
  }

  @Test
  void aPartitionThatTheLauncherCannotSeeIsFoundByTheHostsNodes() throws Exception {
    try (Launch job =
        hosts.launch(
            List.of("run"),
            "bravo slots=2\ncharlie\n",
            words(
                "--threads --link udp -Dparley.peer-timeout=8s -Dparley.join-timeout=20s "
                    + PROGRAM
                    + " partitions"))) {
      job.awaitLines(3);
      Files.createFile(directory.resolve("tcp-cut"));
      assertThat(job.awaitLines(6).getLast()).endsWith("got 1048576 intact, sum 3");
      hosts.bravo.drop("ip saddr " + hosts.charlie.address);
      hosts.charlie.drop("ip saddr " + hosts.bravo.address);
      Files.createFile(directory.resolve("tcp-next"));
      Outcome outcome = job.finish("");
      assertThat(outcome.out().lines().skip(6))
          .as(outcome.err())
          .hasSize(9)
          .allMatch(line -> line.contains(" lost "));
    }
  }

  @Test
  void aHostThatCannotBeReachedIsNamed() throws Exception {
    try (Launch job = hosts.launch(List.of("run"), "delta\nbravo\n", words("-n 2 " + PROGRAM))) {
      Outcome outcome = job.finish("");
      assertThat(outcome.status()).isEqualTo(1);
      assertThat(outcome.err())
          .contains("host delta, with ranks [0]", "No route to host")
          .doesNotContain("bravo");
      awaitNothingLeft();
    }
  }

  @Test
  void aCoordinatorsNameThatMeansLoopbackIsPointedOut() throws Exception {
    try (Launch zero = schedule(hosts.alpha, 0, "alpha:7355", "-Dparley.join-timeout=1s")) {
      Outcome outcome = zero.finish("");
      assertThat(outcome.status()).isEqualTo(1);
      assertThat(outcome.err()).contains("alpha is 127.0.1.1", "PARLEY_COORDINATOR");
    }
  }

  private void partitionBriefly(String signal, Callable<?> checkStillWaiting) throws Exception {
    hosts.cutOff(hosts.charlie);
    Files.createFile(directory.resolve(signal + "-cut"));
    Thread.sleep(SHORT_PARTITION);
    checkStillWaiting.call();
    hosts.heal();
  }

  private void awaitNothingLeft() throws Exception {
    Launch.eventually(
        "no JVM is left",
        () -> hosts.commandLines().stream().noneMatch(line -> line.contains(Launch.JAVA)));
    for (Host host : List.of(hosts.alpha, hosts.bravo, hosts.charlie)) {
      assertThat(host.run("ls /dev/shm")).as("files on " + host.name).isEmpty();
    }
  }

  private static Launch schedule(Host host, int rank, String coordinator, String setting)
      throws IOException {
    var command = new ArrayList<>(Launch.java(PROGRAM));
    command.add(1, setting);
    command.add("partitions");
    return host.start(
        Map.of(
            "PARLEY_RANK",
            String.valueOf(rank),
            "PARLEY_SIZE",
            "3",
            "PARLEY_COORDINATOR",
            coordinator,
            "PARLEY_SECRET",
            "known to three hosts that nothing else can reach"),
        command);
  }

  private static String checksumOf(Outcome heat) {
    return heat.out().replaceFirst("(?s).*checksum (\\w+).*", "$1");
  }

  private static List<String> words(String line) {
    return new ArrayList<>(List.of(line.split(" ", -1)));
  }
}

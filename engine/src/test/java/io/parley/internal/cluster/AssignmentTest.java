package io.parley.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AssignmentTest {
  private static final String SECRET = "hunter2-hunter2-hunter2-";
  private static final String PLAIN =
      "PARLEY_RANK=2 PARLEY_SIZE=4 PARLEY_COORDINATOR=first:7355 PARLEY_SECRET=" + SECRET;
  private static final String SLURM =
      "SLURM_PROCID=1 SLURM_NTASKS=8 SLURM_JOB_ID=41 SLURM_STEP_ID=0 SLURM_JOB_NODELIST=n[1-4]"
          + (" PARLEY_SECRET=" + SECRET);

  @Test
  void parleysVariablesGiveThePlaceAndWinOverASchedulers() {
    var expected =
        new Assignment(2, 4, InetSocketAddress.createUnresolved("first", 7355), false, SECRET);
    assertThat(find(PLAIN)).contains(expected);
    assertThat(find(SLURM + " JOB_COMPLETION_INDEX=3 " + PLAIN)).contains(expected);
  }

  @Test
  void settingsWinOverVariablesUnlessTheyAreEmpty() {
    assertThat(Assignment.find(Map.of("parley.rank", "0", "parley.size", ""), variables(PLAIN)))
        .hasValueSatisfying(place -> assertThat(place).hasToString("rank 0 of 4"));
  }

  @Test
  void theCoordinatorMayBeAnIpv6Address() {
    assertThat(coordinator(PLAIN + " PARLEY_COORDINATOR=[::1]:80").getHostString())
        .isEqualTo("[::1]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          solo                 | solo
          a,b                  | a
          node[007-010,12],z   | node007
          node[3,5]            | node3
          login,node[1-2]      | login
          r[1-2]n[08-16].x,z   | r1n08.x
          """)
  void underSlurmRankZeroIsOnTheStepsFirstNode(String nodes, String first) {
    assertThat(coordinator(SLURM + " SLURM_STEP_NODELIST=" + nodes).getHostString())
        .isEqualTo(first);
  }

  @Test
  void ranksOfASlurmStepAgreeOnAPortThatTheNextStepDoesNotUse() {
    assertThat(coordinator(SLURM + " SLURM_PROCID=7")).isEqualTo(coordinator(SLURM));
    assertThat(coordinator(SLURM).getPort())
        .isBetween(20_000, 29_999)
        .isNotEqualTo(coordinator(SLURM + " SLURM_STEP_ID=1").getPort())
        .isNotEqualTo(coordinator(SLURM + " SLURM_JOB_ID=42").getPort());
  }

  @Test
  void aSlurmStepMayBeSmallerThanItsJob() {
    assertThat(find(SLURM + " SLURM_STEP_NUM_TASKS=2").orElseThrow()).hasToString("rank 1 of 2");
  }

  @Test
  void theFirstTaskOnTheFirstNodeCoordinatesWhateverItsRank() {
    assertThat(find(SLURM + " SLURM_LOCALID=0 SLURMD_NODENAME=n1").orElseThrow().coordinates())
        .isTrue();
    assertThat(
            find(SLURM + " SLURM_PROCID=0 SLURM_LOCALID=0 SLURMD_NODENAME=n2")
                .orElseThrow()
                .coordinates())
        .isFalse();
  }

  @Test
  void aShortSecretIsRefusedAndNotShown() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> find(PLAIN + " PARLEY_SECRET=" + SECRET.substring(1)))
        .withMessageContainingAll("23 characters", "at least 24")
        .withMessageNotContaining("hunter2");
  }

  @Test
  void aKubernetesIndexIsTheRank() {
    assertThat(find(PLAIN + " PARLEY_RANK= JOB_COMPLETION_INDEX=3").orElseThrow())
        .hasToString("rank 3 of 4");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "HOME=/",
        "PARLEY_SECRET=x",
        "PARLEY_SIZE=1",
        "SLURM_NTASKS=8",
        "SLURM_PROCID=0 SLURM_NTASKS=1",
        "SLURM_JOB_ID=1 SLURM_PROCID=0",
        "SLURM_JOB_ID=1 SLURM_PROCID=0 SLURM_NTASKS=8 PARLEY_COORDINATOR=first:1",
        SLURM + " SLURM_STEP_ID=4294967290",
        SLURM + " SLURM_PTY_PORT=1 SLURM_TASK_PID=1"
      })
  void aProcessIsByItself(String environment) {
    assertThat(find(environment)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARLEY_RANK", "PARLEY_SIZE", "PARLEY_COORDINATOR", "PARLEY_SECRET"})
  void exactlyWhatIsMissingIsNamed(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> find(PLAIN + " " + name + "="))
        .withMessageMatching(".*not set: " + name + ",[^;]*")
        .withMessageNotContaining(SECRET);
  }

  @ParameterizedTest
  @ValueSource(strings = {"JOB_COMPLETION_INDEX", "PARLEY_RANK"})
  void aRankAloneIsNeverAJobOfOne(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> find(name + "=0"))
        .withMessageContainingAll(name, "PARLEY_SIZE", "PARLEY_COORDINATOR", "PARLEY_SECRET");
  }

  @ParameterizedTest
  @CsvSource({
    "PARLEY_RANK, 4",
    "PARLEY_RANK, -1",
    "PARLEY_RANK, two",
    "PARLEY_SIZE, 0",
    "PARLEY_SIZE, 99999999999",
    "PARLEY_COORDINATOR, first",
    "PARLEY_COORDINATOR, first:0",
    "PARLEY_COORDINATOR, first:65536"
  })
  void aWrongValueIsQuotedAndTheSecretIsNot(String name, String value) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> find(PLAIN + " " + name + "=" + value))
        .withMessageStartingWith(name + " is \"" + value + "\"")
        .withMessageNotContaining(SECRET);
  }

  private static InetSocketAddress coordinator(String environment) {
    return find(environment).orElseThrow().coordinator();
  }

  private static Optional<Assignment> find(String environment) {
    return Assignment.find(Map.of(), variables(environment));
  }

  /** The last value of a name stands. */
  private static Map<String, String> variables(String environment) {
    var variables = new HashMap<String, String>();
    for (String variable : environment.split(" ", -1)) {
      String[] parts = variable.split("=", 2);
      variables.put(parts[0], parts[1]);
    }
    return variables;
  }
}

package io.parley.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.testkit.ParleyTest;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** {@link ParleyTest}, as JUnit reports it. */
class ParleyTestExtensionTest {
  private static final Queue<String> CALLS = new ConcurrentLinkedQueue<>();

  @Disabled("run by the enclosing class, since most fail on purpose")
  static class Examples {
    private String prepared = "nothing";

    @BeforeEach
    void prepare(TestInfo info) {
      prepared = info.getDisplayName();
    }

    @ParleyTest(ranks = {1, 3})
    void real(TestInfo info, Communicator world, @TempDir Path directory) {
      assertThat(directory).isDirectory();
      assertThat(prepared).isEqualTo(info.getDisplayName());
      assertThat(world.allReduce(1L, Op.SUM)).isEqualTo(world.size());
      CALLS.add(Thread.currentThread().getName());
    }

    @ParleyTest(ranks = 2, seeds = 3)
    void simulated(Communicator world) {
      CALLS.add(Thread.currentThread().getName().replace("-" + world.rank() + "-main", ""));
    }

    @ParleyTest(ranks = {2, 3})
    void failsOnRankTwo(Communicator world) {
      assertThat(world.rank()).as("the rank").isLessThan(2);
    }

    @ParleyTest(ranks = 2, seeds = 5, firstSeed = 40, buffering = false)
    void needsBuffering(Communicator world) {
      world.send(Buffer.empty(), 1 - world.rank(), 7);
      world.receive(Buffer.empty(), 1 - world.rank(), 7);
    }

    @ParleyTest(ranks = 2, seeds = 5)
    void assumes(Communicator world) {
      assumeTrue(world.size() > 2);
    }

    @ParleyTest(
        ranks = 2,
        seeds = 20,
        stalls = false,
        killAny = 1,
        allowUnreceived = true,
        maxSteps = 9000)
    void needsEveryRank(Communicator world) {
      world.barrier();
    }

    @ParleyTest(ranks = 2, killAny = 1)
    void realWithAKill(Communicator world) {}

    @ParleyTest(ranks = 2, seeds = 1, killAny = 3)
    void tooManyKills(Communicator world) {}

    @ParleyTest(ranks = 2, seeds = 1, maxSteps = 0)
    void noSteps(Communicator world) {}

    @ParleyTest(ranks = 2)
    void noCommunicator() {}

    @ParleyTest(ranks = {})
    void noRanks(Communicator world) {}

    @ParleyTest(ranks = {2, 0})
    void zeroRanks(Communicator world) {}

    @ParleyTest(ranks = 2, seeds = -1)
    void negativeSeeds(Communicator world) {}

    @ParleyTest(ranks = 2, buffering = false)
    void realWithoutBuffering(Communicator world) {}

    @ParleyTest(ranks = 2, firstSeed = 3)
    void realWithASeed(Communicator world) {}
  }

  @AfterEach
  void forgetCalls() {
    CALLS.clear();
  }

  @Test
  void eachRankCountIsATestWithItsOtherParametersAndSetUp() {
    assertThat(run("real"))
        .isEqualTo(
            Map.of(
                "1 rank",
                TestExecutionResult.successful(),
                "3 ranks",
                TestExecutionResult.successful()));
    assertThat(CALLS)
        .containsExactlyInAnyOrder(
            "parley-rank-0", "parley-rank-0", "parley-rank-1", "parley-rank-2");
  }

  @Test
  void eachSeedRunsEveryRankInTheSimulator() {
    assertThat(run("simulated")).isEqualTo(Map.of("2 ranks", TestExecutionResult.successful()));
    assertThat(CALLS).hasSize(6).containsOnly("simulated-rank");
  }

  @Test
  void oneRankFailsItsRankCountOnly() {
    var results = run("failsOnRankTwo");
    assertThat(results).containsEntry("2 ranks", TestExecutionResult.successful());
    assertThat(results.get("3 ranks").getThrowable().orElseThrow())
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("the rank");
  }

  @Test
  void aFailureSaysHowToReplayIt() {
    assertThat(run("needsBuffering").get("2 ranks").getThrowable().orElseThrow())
        .hasMessageStartingWith("seed 40: deadlock")
        .hasMessageContaining("Examples.needsBuffering(ParleyTestExtensionTest.java:")
        .hasMessageContaining(
            "Replay: @ParleyTest(ranks = 2, seeds = 1, firstSeed = 40, buffering = false)\n");
  }

  @Test
  void itCanAskForFaults() {
    assertThat(run("needsEveryRank").get("2 ranks").getThrowable().orElseThrow())
        .hasMessageContainingAll(
            "is killed", "stalls = false, killAny = 1, allowUnreceived = true, maxSteps = 9000)");
  }

  @Test
  void aFailedAssumptionAborts() {
    assertThat(run("assumes").get("2 ranks").getStatus())
        .isEqualTo(TestExecutionResult.Status.ABORTED);
  }

  @ParameterizedTest
  @CsvSource({
    "noCommunicator, exactly one Communicator",
    "noRanks, counts of 1 or more",
    "zeroRanks, counts of 1 or more",
    "negativeSeeds, seeds must be 0 or more",
    "realWithoutBuffering, set seeds",
    "realWithASeed, set seeds",
    "realWithAKill, set seeds",
    "tooManyKills, killAny must be",
    "noSteps, maxSteps must be"
  })
  void misuseIsExplained(String method, String explanation) {
    assertThat(run(method).values())
        .singleElement()
        .satisfies(
            result ->
                assertThat(result.getThrowable().orElseThrow())
                    .isInstanceOf(ExtensionConfigurationException.class)
                    .hasMessageContainingAll(method, explanation));
  }

  /** By display name, the results of the tests and of the containers that failed. */
  private static Map<String, TestExecutionResult> run(String name) {
    Method method =
        Arrays.stream(Examples.class.getDeclaredMethods())
            .filter(candidate -> candidate.getName().equals(name))
            .findFirst()
            .orElseThrow();
    var results = new LinkedHashMap<String, TestExecutionResult>();
    var listener =
        new TestExecutionListener() {
          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            if (test.isTest() || result.getThrowable().isPresent()) {
              results.put(test.getDisplayName(), result);
            }
          }
        };
    LauncherFactory.create()
        .execute(
            LauncherDiscoveryRequestBuilder.request()
                .selectors(selectMethod(Examples.class, method))
                .filters(EngineFilter.includeEngines("junit-jupiter"))
                .configurationParameter(
                    "junit.jupiter.conditions.deactivate", "org.junit.*DisabledCondition")
                .build(),
            listener);
    return results;
  }
}

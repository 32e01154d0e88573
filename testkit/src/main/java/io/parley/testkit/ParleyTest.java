package io.parley.testkit;

import io.parley.testkit.internal.Setup;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a JUnit 5 test method on every rank of a job, and reports each rank count as one test.
 *
 * <pre>{@code
 * @ParleyTest(ranks = {2, 5}, seeds = 100)
 * void sums(Communicator world) { ... }
 * }</pre>
 *
 * <p>The method takes one {@link io.parley.Communicator}. Its other arguments and the test instance
 * are shared by all ranks and seeds of a rank count, and {@code @BeforeEach} runs once for them.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(ParleyTestExtension.class)
public @interface ParleyTest {
  /** The sizes of the jobs. */
  int[] ranks();

  /** How many seeds a {@link Simulation} explores. With 0, real ranks run once, as threads. */
  int seeds() default 0;

  /** The first seed to explore. A failure names the one that replays it. */
  long firstSeed() default 0;

  /** If false, every simulated send waits for its receive. */
  boolean buffering() default true;

  /** If false, as {@link Simulation#withoutStalls}. */
  boolean stalls() default true;

  /** As {@link Simulation#killAny}. */
  int killAny() default 0;

  /** If true, as {@link Simulation#allowUnreceived}. */
  boolean allowUnreceived() default false;

  /** As {@link Simulation#maxSteps}. */
  long maxSteps() default Setup.DEFAULT_MAX_STEPS;
}

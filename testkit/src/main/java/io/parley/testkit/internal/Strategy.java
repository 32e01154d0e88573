package io.parley.testkit.internal;

/** How a run chooses the next event. Each finds races that the others seldom do. */
public enum Strategy {
  /** Every event has a random delay, and the earliest runs. */
  UNIFORM,

  /**
   * Every task has a random priority, and at a few random steps the running task drops to the
   * lowest. This is Burckhardt and others' probabilistic concurrency testing.
   */
  PCT,

  /** By priority too, but a rank's tasks draw new ones at each of its operations. */
  SHUFFLED
}

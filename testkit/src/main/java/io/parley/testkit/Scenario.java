package io.parley.testkit;

import io.parley.Program;

/**
 * A program with state that all its ranks share, and a check of that state. {@link
 * Simulation#verify} makes a new one for each run. One simulated rank runs at a time, so its fields
 * need no locks.
 */
public interface Scenario extends Program {
  /**
   * Runs once, on the test's thread, when every rank has ended or been killed. It does not run if
   * the ranks failed.
   *
   * @throws Exception or an {@link AssertionError}, to fail the run
   */
  void check() throws Exception;
}

package io.parley.internal.request;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs each test of a subclass with the shortcut on and off. */
@ParameterizedClass(name = "shortcut {0}")
@ValueSource(booleans = {true, false})
abstract class ScriptedTest {
  private static ManualActors actors;

  @Parameter boolean shortcut;

  @BeforeAll
  static void startActors() {
    actors = new ManualActors();
  }

  @AfterAll
  static void stopActors() {
    actors.close();
  }

  final Pair pair(Tuning.Rendezvous rendezvous) {
    return new Pair(actors, shortcut, rendezvous);
  }
}

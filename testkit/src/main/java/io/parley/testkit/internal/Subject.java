package io.parley.testkit.internal;

import io.parley.Program;
import java.util.function.Supplier;

/** What one run tests: the ranks' program, and what must hold once they have ended. */
public record Subject(Program program, Check check) {
  /** Throws to fail the run. */
  public interface Check {
    void run() throws Exception;
  }

  /** A program that checks itself. */
  public static Supplier<Subject> of(Program program) {
    var subject = new Subject(program, () -> {});
    return () -> subject;
  }
}

package io.parley.samples.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.samples.launcher.Launch.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.function.IntSupplier;
import java.util.function.ToIntFunction;

/** Runs a command in this JVM, and keeps what it prints. */
public final class Console {
  private Console() {}

  /** One at a time, since the standard streams belong to the whole JVM. */
  public static synchronized Outcome capture(IntSupplier command) {
    PrintStream realOut = System.out;
    PrintStream realErr = System.err;
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, UTF_8));
    System.setErr(new PrintStream(err, true, UTF_8));
    try {
      return new Outcome(command.getAsInt(), out.toString(UTF_8), err.toString(UTF_8));
    } finally {
      System.setOut(realOut);
      System.setErr(realErr);
    }
  }

  /** The status is rank 0's. Any other would make the launcher stop rank 0 as it speaks. */
  public static Outcome onRanks(int ranks, ToIntFunction<Communicator> command) {
    return capture(
        () -> {
          var statuses = new int[ranks];
          Parley.run(ranks, world -> statuses[world.rank()] = command.applyAsInt(world));
          assertThat(Arrays.stream(statuses).skip(1)).allMatch(status -> status == 0);
          return statuses[0];
        });
  }
}

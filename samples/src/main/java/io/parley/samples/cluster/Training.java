package io.parley.samples.cluster;

import io.parley.samples.nodes.Jvms;
import io.parley.samples.nodes.Node;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** Runs the coordinator in this JVM, and checks the model that its workers have trained. */
@Command(
    name = "cluster",
    description = "Train a model in a Pekko cluster of three JVMs, one of which is killed.",
    footer = "%nExample:%n  parley sample cluster")
public final class Training {
  static final String CONFIGURATION = "sample-cluster";

  private static final double ALLOWED_ERROR = 1e-6;
  private static final int LIMIT_MINUTES = 3;

  public static void main(String[] args) {
    System.exit(run());
  }

  static String describe(Throwable failure) {
    return switch (failure) {
      case CompletionException wrapper when wrapper.getCause() != null ->
          describe(wrapper.getCause());
      case TimeoutException _ -> "no result within " + LIMIT_MINUTES + " minutes";
      default -> String.valueOf(failure.getMessage());
    };
  }

  private static int run() {
    System.out.printf(
        Locale.ROOT,
        "Training %,d weights (%d MiB) with a coordinator and %d workers, each in its own JVM%n",
        Regression.WEIGHTS,
        (Regression.WEIGHTS * Double.BYTES) >> 20,
        Regression.WORKERS);
    var jvms = new Jvms();
    try (Node node = Node.first(CONFIGURATION);
        jvms) {
      var outcome = new CompletableFuture<double[]>();
      node.spawn(Coordinator.create(jvms, outcome), "coordinator");
      return check(outcome.orTimeout(LIMIT_MINUTES, TimeUnit.MINUTES).join());
    } catch (CompletionException failure) {
      if (!jvms.interrupted()) {
        System.err.println("cluster: " + describe(failure));
      }
      return ExitCode.SOFTWARE;
    }
  }

  private static int check(double[] model) {
    double error = Regression.largestError(model);
    boolean same =
        Arrays.equals(model, Regression.trainAlone(Coordinator.EPOCHS * Worker.STEPS_PER_EPOCH));
    boolean correct = same && error <= ALLOWED_ERROR;
    System.out.printf(
        Locale.ROOT,
        "Largest error %.1e (allowed %.1e); %s undisturbed training in one JVM: %s%n",
        error,
        ALLOWED_ERROR,
        same ? "the same bits as" : "other bits than",
        correct ? "PASSED" : "FAILED");
    return correct ? ExitCode.OK : ExitCode.SOFTWARE;
  }
}

package io.parley.testkit;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.Program;
import io.parley.testkit.internal.Setup;
import java.lang.reflect.Method;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.platform.commons.support.ReflectionSupport;
import org.opentest4j.TestAbortedException;

/** One rank count of a {@link ParleyTest}: replaces JUnit's one call by a call on every rank. */
record ParleyTestInvocation(ParleyTest test, int ranks)
    implements TestTemplateInvocationContext, ParameterResolver, InvocationInterceptor {
  @Override
  public String getDisplayName(int invocationIndex) {
    return ranks + (ranks == 1 ? " rank" : " ranks");
  }

  @Override
  public List<Extension> getAdditionalExtensions() {
    return List.of(this);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Communicator.class
        && parameter.getDeclaringExecutable().equals(context.getTestMethod().orElse(null));
  }

  /** A placeholder, since each rank has a communicator of its own. */
  @Override
  public @Nullable Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return null;
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> call,
      ExtensionContext context) {
    invocation.skip();
    Method method = call.getExecutable();
    int worldIndex = List.of(method.getParameterTypes()).indexOf(Communicator.class);
    Program program =
        world -> {
          Object[] arguments = call.getArguments().toArray();
          arguments[worldIndex] = world;
          ReflectionSupport.invokeMethod(method, call.getTarget().orElseThrow(), arguments);
        };
    if (test.seeds() == 0) {
      Parley.run(ranks, program);
    } else {
      simulate(program);
    }
  }

  private void simulate(Program program) {
    Simulation simulation = Simulation.ranks(ranks).seed(test.firstSeed()).killAny(test.killAny());
    simulation =
        test.maxSteps() == Setup.DEFAULT_MAX_STEPS
            ? simulation
            : simulation.maxSteps(test.maxSteps());
    simulation = test.buffering() ? simulation : simulation.withoutBuffering();
    simulation = test.stalls() ? simulation : simulation.withoutStalls();
    simulation = test.allowUnreceived() ? simulation.allowUnreceived() : simulation;
    try {
      simulation.explore(test.seeds(), program, this::replay);
    } catch (AssertionError failure) {
      if (failure.getCause() instanceof TestAbortedException failedAssumption) {
        throw failedAssumption;
      }
      throw failure;
    }
  }

  private String replay(long seed) {
    return "@ParleyTest(ranks = "
        + ranks
        + ", seeds = 1, firstSeed = "
        + Setup.literal(seed)
        + (test.buffering() ? "" : ", buffering = false")
        + (test.stalls() ? "" : ", stalls = false")
        + (test.killAny() == 0 ? "" : ", killAny = " + test.killAny())
        + (test.allowUnreceived() ? ", allowUnreceived = true" : "")
        + (test.maxSteps() == Setup.DEFAULT_MAX_STEPS
            ? ""
            : ", maxSteps = " + Setup.literal(test.maxSteps()))
        + ")";
  }
}

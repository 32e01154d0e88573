package io.parley.testkit;

import static java.util.Objects.requireNonNull;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.Program;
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
    }
    for (int i = 0; i < test.seeds(); i++) {
      simulate(test.firstSeed() + i, program);
    }
  }

  private void simulate(long seed, Program program) {
    Simulation buffered = Simulation.ranks(ranks).seed(seed);
    Simulation simulation = test.buffering() ? buffered : buffered.withoutBuffering();
    try {
      simulation.run(program);
    } catch (AssertionError failure) {
      if (failure.getCause() instanceof TestAbortedException failedAssumption) {
        throw failedAssumption;
      }
      String report = requireNonNull(failure.getMessage());
      throw new AssertionError(
          report.replace(simulation + ".run(program)", replay(seed)), failure.getCause());
    }
  }

  private String replay(long seed) {
    return "@ParleyTest(ranks = %s, seeds = 1, firstSeed = %s%s%s"
        .formatted(
            ranks,
            seed,
            seed == (int) seed ? "" : "L",
            test.buffering() ? ")" : ", buffering = false)");
  }
}

package io.parley.testkit;

import io.parley.Communicator;
import io.parley.testkit.internal.Setup;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;

/** Checks a {@link ParleyTest}, and makes a test of each of its rank counts. */
final class ParleyTestExtension implements TestTemplateInvocationContextProvider {
  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getTestMethod(), ParleyTest.class);
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    Method method = context.getRequiredTestMethod();
    ParleyTest test = AnnotationSupport.findAnnotation(method, ParleyTest.class).orElseThrow();
    require(
        Collections.frequency(List.of(method.getParameterTypes()), Communicator.class) == 1,
        method,
        "the method must take exactly one Communicator");
    require(
        test.ranks().length > 0 && Arrays.stream(test.ranks()).allMatch(ranks -> ranks > 0),
        method,
        "ranks must list counts of 1 or more, not " + Arrays.toString(test.ranks()));
    require(test.seeds() >= 0, method, "seeds must be 0 or more, not " + test.seeds());
    require(
        test.seeds() > 0
            || (test.buffering()
                && test.firstSeed() == 0
                && test.killAny() == 0
                && test.maxSteps() == Setup.DEFAULT_MAX_STEPS),
        method,
        "firstSeed, buffering, killAny and maxSteps apply only to the simulator; set seeds to 1 or"
            + " more");
    require(
        test.killAny() >= 0
            && Arrays.stream(test.ranks()).allMatch(ranks -> test.killAny() <= ranks),
        method,
        "killAny must be from 0 to the number of ranks, not " + test.killAny());
    require(test.maxSteps() > 0, method, "maxSteps must be 1 or more, not " + test.maxSteps());
    return Arrays.stream(test.ranks()).mapToObj(ranks -> new ParleyTestInvocation(test, ranks));
  }

  private static void require(boolean holds, Method method, String rule) {
    if (!holds) {
      throw new ExtensionConfigurationException("@ParleyTest on " + method.getName() + ": " + rule);
    }
  }
}

package io.parley.endtoend;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.SoftAssertions.assertSoftly;

import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Grid;
import io.parley.Message;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Request;
import io.parley.Streams;
import io.parley.Window;
import io.parley.testkit.Simulation;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.LocalVariableInfo;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Passes null for each argument of each public method in turn. */
class NullArgumentTest {
  private static final Buffer ONE = Buffer.of(new long[1]);

  private static final Map<Class<?>, Object> GOOD =
      Map.ofEntries(
          Map.entry(int.class, 0),
          Map.entry(long.class, 0L),
          Map.entry(boolean.class, true),
          Map.entry(double.class, 0.0),
          Map.entry(long[].class, new long[1]),
          Map.entry(String.class, "name"),
          Map.entry(Object.class, new long[1]),
          Map.entry(Class.class, long[].class),
          Map.entry(MemorySegment.class, MemorySegment.ofArray(new long[1])),
          Map.entry(ValueLayout.class, JAVA_LONG),
          Map.entry(Buffer.class, ONE),
          Map.entry(List.class, List.of(ONE)),
          Map.entry(Op.class, Op.SUM));

  @Test
  void theExceptionNamesTheArgumentAndNothingIsStarted() {
    Parley.run(
        1,
        world -> {
          Request send = world.isend(ONE, 0, 0);
          Message message = world.awaitMessage(0, 0);
          var outcomes = new LinkedHashMap<Call, Throwable>();
          try (Window window = world.expose(Buffer.of(new long[1]))) {
            window.fence();
            for (Object target :
                List.of(world, send, message, window, ONE, Grid.of(1), Simulation.ranks(1))) {
              tryNulls(target.getClass(), target, outcomes);
            }
          }
          for (Class<?> type : List.of(Parley.class, BulkRef.class, Op.class, Streams.class)) {
            tryNulls(type, null, outcomes);
          }
          Request.awaitAll(send, message.ireceive(Buffer.of(new long[1])));
          Job.assertNothingOpen(world);

          assertThat(outcomes).hasSizeGreaterThan(100);
          assertSoftly(
              softly ->
                  outcomes.forEach(
                      (call, thrown) ->
                          softly
                              .assertThat(String.valueOf(thrown))
                              .as(call.toString())
                              .matches(call.expected())));
        });
  }

  private record Call(Method method, String argument) {
    /** Parley's own check gives the bare name, and the JVM's quotes it. */
    String expected() {
      String name = argument.equals("inPlace") ? "data" : argument;
      return "java.lang.NullPointerException: (" + name + "|.* because \"" + name + "\" is null)";
    }
  }

  /** With no target, only the static methods. */
  private static void tryNulls(Class<?> type, Object target, Map<Call, Throwable> outcomes)
      throws IOException {
    for (Method method : type.getDeclaredMethods()) {
      if (!Modifier.isPublic(method.getModifiers())
          || method.getName().equals("equals")
          || (target == null && !Modifier.isStatic(method.getModifiers()))) {
        continue;
      }
      Class<?>[] parameters = method.getParameterTypes();
      for (int i = 0; i < parameters.length; i++) {
        if (!parameters[i].isPrimitive()) {
          Object[] arguments = Arrays.stream(parameters).map(NullArgumentTest::good).toArray();
          arguments[i] = null;
          Throwable thrown = catchThrowable(() -> method.invoke(target, arguments));
          outcomes.put(
              new Call(method, parameterNames(method).get(i)),
              thrown == null ? null : thrown.getCause());
        }
      }
    }
  }

  /** Null for a type that is never beside another reference. */
  private static Object good(Class<?> type) {
    return GOOD.containsKey(type) || !type.isInterface()
        ? GOOD.get(type)
        : Proxy.newProxyInstance(
            NullArgumentTest.class.getClassLoader(), new Class<?>[] {type}, (_, _, _) -> null);
  }

  /** From the debugging tables, since reflection does not know them. */
  private static List<String> parameterNames(Method method) throws IOException {
    Class<?> owner = method.getDeclaringClass();
    String descriptor =
        MethodType.methodType(method.getReturnType(), method.getParameterTypes())
            .descriptorString();
    try (InputStream file = owner.getResourceAsStream(owner.getSimpleName() + ".class")) {
      return ClassFile.of().parse(file.readAllBytes()).methods().stream()
          .filter(model -> model.methodName().equalsString(method.getName()))
          .filter(model -> model.methodType().equalsString(descriptor))
          .flatMap(model -> model.code().stream())
          .flatMap(code -> code.findAttribute(Attributes.localVariableTable()).stream())
          .flatMap(table -> table.localVariables().stream())
          .filter(variable -> variable.startPc() == 0 && !variable.name().equalsString("this"))
          .sorted(Comparator.comparingInt(LocalVariableInfo::slot))
          .map(variable -> variable.name().stringValue())
          .toList();
    }
  }
}

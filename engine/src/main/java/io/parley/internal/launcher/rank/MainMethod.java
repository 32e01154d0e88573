package io.parley.internal.launcher.rank;

import io.parley.internal.launcher.program.LaunchException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A program's entry point, by the rules of JLS 12.1.4: static or not, with arguments or none. */
record MainMethod(Class<?> type, Method method) {
  static MainMethod of(String className) throws LaunchException {
    Class<?> type;
    try {
      type = Class.forName(className, false, Thread.currentThread().getContextClassLoader());
    } catch (ClassNotFoundException _) {
      throw new LaunchException(
          "there is no class "
              + className
              + " on the class path; give its directory or jar with --cp");
    }
    Optional<Method> method = find(type, String[].class).or(() -> find(type));
    if (method.isEmpty()) {
      throw new LaunchException(className + " has no method void main(String[]) or void main()");
    }
    return new MainMethod(type, method.get());
  }

  /** Runs the program, and throws what it throws. */
  void invoke(String[] arguments) throws Throwable {
    try {
      method.setAccessible(true);
      Object receiver = Modifier.isStatic(method.getModifiers()) ? null : instantiate();
      method.invoke(
          receiver, method.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }

  private Object instantiate() throws LaunchException, ReflectiveOperationException {
    try {
      Constructor<?> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (NoSuchMethodException | InstantiationException _) {
      throw new LaunchException(
          type.getName() + " needs a static main method, or a constructor without parameters");
    }
  }

  private static Optional<Method> find(Class<?> type, Class<?>... parameters) {
    List<Method> candidates = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      candidates.addAll(List.of(owner.getDeclaredMethods()));
    }
    candidates.addAll(List.of(type.getMethods())); // For default methods of interfaces.
    return candidates.stream()
        .filter(method -> method.getName().equals("main") && method.getReturnType() == void.class)
        .filter(method -> !Modifier.isPrivate(method.getModifiers()))
        .filter(method -> Arrays.equals(method.getParameterTypes(), parameters))
        .findFirst();
  }
}

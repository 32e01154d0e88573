package io.parley.internal.runtime;

import io.parley.Communicator;
import io.parley.ParleyException;
import io.parley.internal.group.Group;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.util.List;

/** The way from internal packages to the package-private constructors of the public API. */
public final class Api {
  private Api() {}

  /** The communicator of all ranks. Closing it closes the endpoint. */
  public static Communicator world(Endpoint endpoint, Group group) {
    return endpoint.locked(
        () -> {
          Communicator world = newWorld(endpoint, group);
          endpoint.messenger().contexts().stopExpecting();
          return world;
        });
  }

  /** As {@link #world}, under the lock of an endpoint that was not made for it. */
  public static Communicator newWorld(Endpoint endpoint, Group group) {
    return construct(Communicator.class, List.of(Endpoint.class, Group.class), endpoint, group);
  }

  /** A failure of no particular kind. */
  public static ParleyException failure(String message, Throwable cause) {
    return construct(ParleyException.class, List.of(String.class, Throwable.class), message, cause);
  }

  private static <T> T construct(Class<T> type, List<Class<?>> parameters, Object... arguments) {
    try {
      Constructor<T> constructor = type.getDeclaredConstructor(parameters.toArray(Class<?>[]::new));
      constructor.setAccessible(true);
      return constructor.newInstance(arguments);
    } catch (InvocationTargetException wrapped) {
      switch (wrapped.getCause()) {
        case RuntimeException failure -> throw failure;
        case Error failure -> throw failure;
        case null, default -> throw new IllegalStateException(wrapped);
      }
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError(type.getSimpleName() + "'s constructor", impossible);
    }
  }
}

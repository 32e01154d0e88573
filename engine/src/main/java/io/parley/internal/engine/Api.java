package io.parley.internal.engine;

import io.parley.Communicator;
import io.parley.internal.linux.Libc;
import io.parley.internal.protocol.Group;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** The way from internal packages to the package-private parts of the public API. */
public final class Api {
  private static final MethodHandle NEW_WORLD = newWorld();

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
    try {
      return (Communicator) NEW_WORLD.invokeExact(endpoint, group);
    } catch (Throwable thrown) {
      throw Libc.unchecked(thrown);
    }
  }

  private static MethodHandle newWorld() {
    try {
      return MethodHandles.privateLookupIn(Communicator.class, MethodHandles.lookup())
          .findConstructor(
              Communicator.class, MethodType.methodType(void.class, Endpoint.class, Group.class));
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("Communicator's constructor", impossible);
    }
  }
}

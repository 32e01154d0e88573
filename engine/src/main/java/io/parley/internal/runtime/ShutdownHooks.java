package io.parley.internal.runtime;

import io.parley.internal.util.Threads;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The JVM's shutdown hooks. Java runs them all at once, so a hook that must come last has to wait
 * for the others, and only a private field lists those.
 */
final class ShutdownHooks {
  private static final Logger LOG = LoggerFactory.getLogger(ShutdownHooks.class);

  private final Set<?> hooks;

  private ShutdownHooks(Set<?> hooks) {
    this.hooks = hooks;
  }

  /** A live view. It must be taken before the shutdown, which empties the field. */
  static ShutdownHooks find() {
    try {
      // By name, since javac's warning on this class cannot be suppressed.
      Class<?> type = Class.forName("sun.misc.Unsafe");
      Field instance = type.getDeclaredField("theUnsafe");
      instance.setAccessible(true);
      Object unsafe = instance.get(null);
      Field list = Class.forName("java.lang.ApplicationShutdownHooks").getDeclaredField("hooks");
      Object base = type.getMethod("staticFieldBase", Field.class).invoke(unsafe, list);
      Object offset = type.getMethod("staticFieldOffset", Field.class).invoke(unsafe, list);
      Object found =
          type.getMethod("getObject", Object.class, long.class).invoke(unsafe, base, offset);
      return new ShutdownHooks(found instanceof Map<?, ?> map ? map.keySet() : Set.of());
    } catch (ReflectiveOperationException hidden) {
      LOG.warn("On this JVM, a shutdown hook may find its communicator closed", hidden);
      return new ShutdownHooks(Set.of());
    }
  }

  /** For a hook: returns when all have ended that are not Parley's own. */
  void awaitOthers() {
    for (Object each : hooks) {
      if (each instanceof Thread hook && !hook.getName().startsWith("parley-")) {
        while (hook.getState() == Thread.State.NEW) {
          LockSupport.parkNanos(100_000);
        }
        Threads.joinUninterruptibly(hook);
      }
    }
  }
}

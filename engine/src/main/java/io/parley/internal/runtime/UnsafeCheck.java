package io.parley.internal.runtime;

import org.agrona.concurrent.UnsafeBuffer;

/** Pekko and Agrona need {@code sun.misc.Unsafe}, and without it fail in a static initialiser. */
public final class UnsafeCheck {
  private UnsafeCheck() {}

  public static void check() {
    try {
      long _ = new UnsafeBuffer(new byte[Long.BYTES]).getLong(0);
    } catch (LinkageError | UnsupportedOperationException denied) {
      throw new IllegalStateException(
          "Parley runs on Pekko and Aeron, which need sun.misc.Unsafe; start the JVM with"
              + " --sun-misc-unsafe-memory-access=allow, and keep the module jdk.unsupported",
          denied);
    }
  }
}

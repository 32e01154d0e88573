package io.parley.internal.aeron;

import io.aeron.AeronVersion;
import io.aeron.driver.MediaDriverVersion;
import java.security.CodeSource;
import java.util.Arrays;
import java.util.function.Supplier;
import org.agrona.SemanticVersion;
import org.agrona.nio.TransportPoller;

/**
 * Refuses an Aeron or Agrona that an application's build has put in place of ours, which would fail
 * later and obscurely. It looks at classes, since shading drops manifests and may rename packages.
 */
final class LibraryVersions {
  private static final String AERON = "1.46.";
  private static final String AGRONA = "1.23";

  private static volatile boolean passed;

  private LibraryVersions() {}

  /** Throws {@link IllegalStateException} unless they work together, and without JVM flags. */
  static void check() {
    if (passed) {
      return;
    }
    String client = aeronVersion(() -> AeronVersion.class);
    String driver = aeronVersion(() -> MediaDriverVersion.class);
    String agrona = agronaVersion();
    if (!client.startsWith(AERON) || !driver.startsWith(AERON) || !agrona.equals(AGRONA)) {
      CodeSource source = SemanticVersion.class.getProtectionDomain().getCodeSource();
      String where = source == null ? "" : " (in " + source.getLocation() + ")";
      throw new IllegalStateException(
          """
          Parley needs Aeron 1.46 with Agrona 1.23, but the class path has aeron-client %s, \
          aeron-driver %s and Agrona %s%s. In your build, pin io.aeron:aeron-client and \
          io.aeron:aeron-driver to 1.46.9, and org.agrona:agrona to 1.23.1; Pekko works with these too\
          """
              .formatted(client, driver, agrona, where));
    }
    passed = true;
  }

  /** By reflection, or the compiler would copy in the version that we were built with. */
  private static String aeronVersion(Supplier<Class<?>> holder) {
    try {
      return String.valueOf(holder.get().getField("VERSION").get(null));
    } catch (ReflectiveOperationException | LinkageError _) {
      return "of an old or unknown version";
    }
  }

  /** Agrona does not state its version, so this goes by what each release added or dropped. */
  private static String agronaVersion() {
    try {
      Class<?> known = SemanticVersion.class;
      Class.forName(known.getPackageName() + ".UnsafeApi", false, known.getClassLoader());
      return "2.0 or later";
    } catch (ClassNotFoundException _) {
      boolean patchesSelectors =
          Arrays.stream(TransportPoller.class.getDeclaredFields())
              .anyMatch(field -> field.getName().equals("selectedKeySet"));
      return patchesSelectors ? "1.22 or earlier" : AGRONA;
    }
  }
}

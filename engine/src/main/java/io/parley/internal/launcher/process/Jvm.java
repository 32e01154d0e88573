package io.parley.internal.launcher.process;

import java.nio.file.Path;
import java.util.List;

/** What all the JVMs that the launcher starts have in common. */
public final class Jvm {
  /** The environment variables from which a JVM takes options. */
  static final List<String> OPTION_VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  private Jvm() {}

  /** This JDK's {@code java}, with the flags that keep it from printing or leaving anything. */
  public static List<String> quietCommand() {
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "--enable-native-access=ALL-UNNAMED",
        "--sun-misc-unsafe-memory-access=allow",
        "-XX:-UsePerfData", // A killed JVM would leave its hsperfdata file.
        "-Dslf4j.internal.verbosity=ERROR"); // The program may bring a second back end.
  }
}

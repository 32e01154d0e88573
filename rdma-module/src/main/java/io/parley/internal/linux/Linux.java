package io.parley.internal.linux;

import java.nio.file.Path;

/** Whether this is Linux, and the way to the files that only Linux has. */
public final class Linux {
  /**
   * With {@code -Dparley-native=off}, Parley does without Linux's calls and files, as it must on
   * other systems. It is for testing that, and so is no setting.
   */
  private static final String SWITCH = "parley-native";

  private static final boolean PRESENT =
      System.getProperty("os.name").equals("Linux") && !"off".equals(System.getProperty(SWITCH));

  private Linux() {}

  public static boolean isPresent() {
    return PRESENT;
  }

  /**
   * A file under /proc, /sys or /dev/shm. Callers must do without it: elsewhere it never exists.
   */
  public static Path file(String name) {
    return PRESENT ? Path.of(name) : Path.of("/dev/null", name);
  }
}

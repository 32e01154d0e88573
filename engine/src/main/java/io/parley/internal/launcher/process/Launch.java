package io.parley.internal.launcher.process;

import io.parley.internal.launcher.program.Executable;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.settings.Settings;
import java.io.IOException;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;

/**
 * All that a host must know to start a job's ranks.
 *
 * @param directory where they work
 * @param settings theirs, as far as they can be told from outside
 */
public record Launch(
    JobSpec spec,
    Executable executable,
    List<String> arguments,
    Path directory,
    Settings settings) {
  /** Checks the settings, so that a mistake is reported once and not by every rank. */
  public static Launch of(
      JobSpec spec, Executable executable, List<String> arguments, Path directory)
      throws LaunchException, IOException {
    var given = new LinkedHashMap<String, String>();
    spec.jvmOptions().stream()
        .filter(option -> option.startsWith("-Dparley."))
        .map(option -> option.substring(2).split("=", 2))
        .forEach(parts -> given.put(parts[0], parts.length == 1 ? "" : parts[1]));
    try (URLClassLoader program =
        executable.classPath().openLoader(Launch.class.getClassLoader())) {
      return new Launch(spec, executable, arguments, directory, Settings.load(given, program));
    } catch (IllegalArgumentException _) {
      // The program's own configuration may need what only its ranks are given.
      try {
        return new Launch(spec, executable, arguments, directory, Settings.load(given));
      } catch (IllegalArgumentException wrong) {
        throw new LaunchException(String.valueOf(wrong.getMessage()));
      }
    }
  }

  public Launch withOption(String jvmOption) {
    return new Launch(spec.withOption(jvmOption), executable, arguments, directory, settings);
  }
}

package io.parley.contract;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.runtime.RemoteMemories;
import io.parley.internal.settings.Settings;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Skips a test whose back end this machine lacks. Under CI it is left to fail instead. */
public final class Availability {
  private static final Map<Settings.MemoryChoice, String> PROBLEMS = new ConcurrentHashMap<>();

  private Availability() {}

  public static void assumeBackEnds(Settings settings) {
    if (!"true".equals(System.getenv("CI"))) {
      String problem = PROBLEMS.computeIfAbsent(settings.remoteMemory, _ -> problemWith(settings));
      assumeTrue(problem.isEmpty(), problem);
    }
  }

  private static String problemWith(Settings settings) {
    try {
      RemoteMemories.open(settings, false).forEach(RemoteMemory::close);
      return "";
    } catch (IllegalArgumentException unavailable) {
      return unavailable.getMessage();
    }
  }
}

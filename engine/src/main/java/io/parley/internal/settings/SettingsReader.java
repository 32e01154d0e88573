package io.parley.internal.settings;

import static java.util.Objects.requireNonNull;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Reads typed values under {@code parley}, with errors that name the key and what it takes. */
final class SettingsReader {
  private final Config config;

  SettingsReader(Config config, Config reference) {
    this.config = config;
    Set<String> known = keysOf(reference);
    for (String key : keysOf(config)) {
      if (!known.contains(key)) {
        throw new IllegalArgumentException(
            "unknown setting parley." + key + "; the settings are " + String.join(", ", known));
      }
    }
  }

  boolean isSet(String key) {
    return !text(key).isEmpty();
  }

  String text(String key) {
    return read(key, "text", config::getString, _ -> true);
  }

  boolean flag(String key) {
    return read(key, "on or off", config::getBoolean, _ -> true);
  }

  int number(String key, int min, int max) {
    return read(
        key,
        "a whole number from " + min + " to " + max,
        path -> Integer.valueOf(config.getString(path)),
        value -> value >= min && value <= max);
  }

  long size(String key, long min, long max) {
    return read(
        key,
        "a size such as 64KiB, from " + min + " to " + max + " bytes",
        config::getBytes,
        value -> value >= min && value <= max);
  }

  Duration duration(String key) {
    return read(
        key,
        "a positive duration such as 30s, of at most 3650 days",
        config::getDuration,
        value -> value.isPositive() && value.toDays() <= 3650);
  }

  <E extends Enum<E>> E choice(String key, Class<E> type) {
    var choices = new LinkedHashMap<String, E>();
    for (E choice : type.getEnumConstants()) {
      choices.put(choice.name().toLowerCase(Locale.ROOT), choice);
    }
    return requireNonNull(
        choices.get(
            read(
                key,
                "one of " + String.join(", ", choices.keySet()),
                config::getString,
                choices::containsKey)));
  }

  <T> T read(String key, String expected, Function<String, T> getter, Predicate<T> valid) {
    RuntimeException cause = null;
    try {
      T value = getter.apply(key);
      if (valid.test(value)) {
        return value;
      }
    } catch (ConfigException | IllegalArgumentException unreadable) {
      cause = unreadable;
    }
    Object given = config.hasPath(key) ? config.getAnyRef(key) : "null";
    throw new IllegalArgumentException(
        "parley." + key + " is \"" + given + "\", but must be " + expected, cause);
  }

  private static Set<String> keysOf(Config config) {
    return config.entrySet().stream()
        .map(Map.Entry::getKey)
        .collect(Collectors.toCollection(TreeSet::new));
  }
}

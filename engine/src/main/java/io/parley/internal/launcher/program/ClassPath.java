package io.parley.internal.launcher.program;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A class path of absolute entries. Its string form is what {@code java -cp} takes. */
public record ClassPath(List<Path> entries) {
  public static final ClassPath EMPTY = new ClassPath(List.of());

  public static ClassPath of(Path entry) {
    return new ClassPath(List.of(entry.toAbsolutePath()));
  }

  /** Parley and its dependencies: what this JVM was started with. */
  public static ClassPath ofParley() {
    return new ClassPath(split(System.getProperty("java.class.path")));
  }

  /** Reads {@code --cp}. Wildcards are expanded here, since the compiler's API does not do it. */
  public static ClassPath parse(String text) throws LaunchException, IOException {
    var entries = new ArrayList<Path>();
    for (Path entry : split(text)) {
      boolean wildcard = entry.endsWith("*");
      Path place = wildcard ? entry.resolveSibling("") : entry;
      if (!Files.exists(place)) {
        throw new LaunchException("--cp names " + place + ", which does not exist");
      }
      entries.addAll(wildcard ? jarsIn(place) : List.of(place));
    }
    return new ClassPath(List.copyOf(entries));
  }

  public ClassPath followedBy(ClassPath rest) {
    return new ClassPath(
        Stream.concat(entries.stream(), rest.entries.stream()).distinct().toList());
  }

  public URLClassLoader openLoader(@Nullable ClassLoader parent) throws IOException {
    var places = new ArrayList<URL>();
    for (Path entry : entries) {
      places.add(entry.toUri().toURL());
    }
    return new URLClassLoader(places.toArray(URL[]::new), parent);
  }

  public ClassPath jars() {
    return new ClassPath(
        entries.stream().filter(entry -> entry.toString().endsWith(".jar")).toList());
  }

  @Override
  public String toString() {
    return entries.stream().map(Path::toString).collect(joining(File.pathSeparator));
  }

  private static List<Path> split(String text) {
    return Arrays.stream(text.split(File.pathSeparator))
        .map(entry -> Path.of(entry).toAbsolutePath())
        .toList();
  }

  private static List<Path> jarsIn(Path directory) throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }
}

package io.parley.internal.launcher.rank;

import java.net.MalformedURLException;
import java.net.URL;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Enumeration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Defines one rank's own copy of the program's classes, and so of their static fields. */
final class RankLoader extends ClassLoader {
  static {
    registerAsParallelCapable();
  }

  /** Null if the rank is a process. */
  final @Nullable ThreadRank rank;

  private final ProgramClasses classes;

  RankLoader(ProgramClasses classes, @Nullable ThreadRank rank) {
    super(getSystemClassLoader());
    this.classes = classes;
    this.rank = rank;
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      if (loaded != null) {
        return loaded;
      }
      ProgramClasses.Definition own = classes.find(name).orElse(null);
      return own == null
          ? getParent().loadClass(name)
          : defineClass(name, own.bytes().duplicate(), own.domain());
    }
  }

  @Override
  protected @Nullable URL findResource(String name) {
    try {
      Path file = classes.resource(name).orElse(null);
      return file == null ? null : file.toUri().toURL();
    } catch (MalformedURLException | InvalidPathException _) {
      return null;
    }
  }

  @Override
  protected Enumeration<URL> findResources(String name) {
    return Collections.enumeration(Stream.ofNullable(findResource(name)).toList());
  }
}

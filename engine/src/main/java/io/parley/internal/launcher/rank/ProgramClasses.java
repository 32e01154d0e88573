package io.parley.internal.launcher.rank;

import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.launcher.program.SourceCompiler;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.JarURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The class files of the program and its libraries, read once for all of a JVM's {@link
 * RankLoader}s. Thread-safe.
 */
final class ProgramClasses {
  /**
   * Parley, and the libraries whose types pass between it and a program. All ranks use one copy of
   * these.
   */
  private static final Pattern SHARED =
      Pattern.compile(
          "(java|io\\.parley(?!\\.samples\\.)|io\\.aeron|org\\.agrona|org\\.apache\\.pekko|scala|com\\.typesafe|org\\.reactivestreams"
              + "|com\\.fasterxml\\.jackson|com\\.google\\.protobuf|io\\.micrometer|org\\.slf4j|ch\\.qos\\.logback|org\\.apache\\.logging|picocli)\\..*");

  record Definition(ByteBuffer bytes, ProtectionDomain domain) {}

  private final String sourceRoot;
  private final boolean forThreads;
  private final Map<String, Optional<Definition>> known = new HashMap<>();
  private final Map<String, byte[]> compiled = new HashMap<>();
  private final Set<Path> compiledFiles = new HashSet<>();

  /** {@code sourceRoot} is empty unless the program came as source. */
  ProgramClasses(String sourceRoot, boolean forThreads) {
    this.sourceRoot = sourceRoot;
    this.forThreads = forThreads;
  }

  /** Empty if the class is shared, or does not exist. */
  Optional<Definition> find(String name) throws ClassNotFoundException {
    try {
      return SHARED.matcher(name).matches() ? Optional.empty() : findOwn(name);
    } catch (IOException | LaunchException failure) {
      throw new ClassNotFoundException(name, failure);
    }
  }

  /** A file beside a source program. */
  Optional<Path> resource(String name) {
    return sourceRoot.isEmpty() || name.startsWith("/")
        ? Optional.empty()
        : Optional.of(Path.of(sourceRoot).resolve(name)).filter(Files::exists);
  }

  private synchronized Optional<Definition> findOwn(String name)
      throws IOException, LaunchException {
    Optional<Definition> definition = known.get(name);
    if (definition == null) {
      definition = read(name);
      known.put(name, definition);
    }
    return definition;
  }

  private Optional<Definition> read(String name) throws IOException, LaunchException {
    String file = name.replace('.', '/') + ".class";
    URL url = ClassLoader.getSystemResource(file);
    if (url == null) {
      return compile(name);
    } else if (url.getProtocol().equals("jrt")) {
      return Optional.empty();
    }
    URLConnection connection = url.openConnection();
    try (InputStream in = connection.getInputStream()) {
      URL home =
          connection instanceof JarURLConnection jar
              ? jar.getJarFileURL()
              : URI.create(url.toString())
                  .resolve("./" + "../".repeat(file.split("/", -1).length - 1))
                  .toURL();
      return Optional.of(define(in.readAllBytes(), home));
    }
  }

  /**
   * The launcher compiled what the program names in its code, but not what it loads by reflection.
   */
  private Optional<Definition> compile(String name) throws IOException, LaunchException {
    Path source = resource(name.replaceFirst("\\$.*", "").replace('.', '/') + ".java").orElse(null);
    if (source == null) {
      return Optional.empty();
    }
    if (compiledFiles.add(source)) {
      SourceCompiler.compile(
              source, ClassPath.EMPTY, ManagementFactory.getRuntimeMXBean().getInputArguments())
          .compiledClasses()
          .forEach(compiled::putIfAbsent);
    }
    byte[] bytes = compiled.get(name);
    return bytes == null ? Optional.empty() : Optional.of(define(bytes, source.toUri().toURL()));
  }

  private Definition define(byte[] bytes, URL home) {
    return new Definition(
        ByteBuffer.wrap(forThreads ? CallRewriter.rewrite(bytes) : bytes),
        new ProtectionDomain(new CodeSource(home, (CodeSigner[]) null), null));
  }
}

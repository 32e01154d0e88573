package io.parley.internal.launcher.program;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.zip.ZipException;
import javax.lang.model.SourceVersion;

/**
 * What every rank runs.
 *
 * @param compiledClasses class files by binary name, if the program came as source
 * @param sourceRoot where its further classes and its resources lie, if it came as source; or empty
 */
public record Executable(
    String mainClass, ClassPath classPath, Map<String, byte[]> compiledClasses, String sourceRoot) {
  public Executable(String mainClass, ClassPath classPath) {
    this(mainClass, classPath, Map.of(), "");
  }

  /** Takes a source file, a jar or a class name, as {@code java} does. */
  public static Executable resolve(String program, ClassPath libraries, List<String> jvmOptions)
      throws LaunchException, IOException {
    if (program.endsWith(".java")) {
      return SourceCompiler.compile(existingFile(program), libraries, jvmOptions);
    }
    if (program.endsWith(".jar")) {
      Path jar = existingFile(program);
      return new Executable(mainClassOf(jar), ClassPath.of(jar).followedBy(libraries));
    }
    if (!SourceVersion.isName(program)) {
      throw new LaunchException(
          "'"
              + program
              + "' is not a .java file, a .jar file or a class name such as org.example.Main");
    }
    return new Executable(
        program, libraries.entries().isEmpty() ? ClassPath.of(Path.of("")) : libraries);
  }

  /** Writes any compiled classes under {@code directory}, and returns the program's class path. */
  public ClassPath installIn(Path directory) throws IOException {
    for (Map.Entry<String, byte[]> compiled : compiledClasses.entrySet()) {
      Path file = directory.resolve(compiled.getKey().replace('.', '/') + ".class");
      Files.createDirectories(file.resolveSibling(""));
      Files.write(file, compiled.getValue());
    }
    return ClassPath.of(directory).followedBy(classPath);
  }

  private static Path existingFile(String name) throws LaunchException {
    Path file = Path.of(name);
    if (!Files.isRegularFile(file)) {
      throw new LaunchException("there is no file " + file.toAbsolutePath());
    }
    return file;
  }

  private static String mainClassOf(Path jar) throws LaunchException, IOException {
    try (var archive = new JarFile(jar.toFile())) {
      Manifest manifest = archive.getManifest();
      String mainClass =
          manifest == null
              ? null
              : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
      if (mainClass == null) {
        throw new LaunchException(
            "%s has no Main-Class in its manifest; name the class: --cp %s main.Class"
                .formatted(jar, jar));
      }
      return mainClass.strip();
    } catch (ZipException e) {
      throw new LaunchException(jar + " is not a jar: " + e.getMessage());
    }
  }
}

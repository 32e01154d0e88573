package io.parley.internal.launcher.program;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import io.parley.internal.collective.Kind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles a source file, and the files beside it that it uses, as {@code java Program.java} does.
 * It works in memory, so that a launcher killed meanwhile leaves nothing behind.
 */
public final class SourceCompiler {
  private SourceCompiler() {}

  public static Executable compile(Path file, ClassPath libraries, List<String> jvmOptions)
      throws LaunchException, IOException {
    JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
    if (compiler == null) {
      throw new LaunchException("this Java has no compiler for " + file + "; use a full JDK");
    }
    List<SourceFile> sources = List.of(new SourceFile(file));
    List<String> options = compilerOptions(jvmOptions);
    try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
      // A first look, for the package. The compilation proper reports any syntax error.
      var parser = (JavacTask) compiler.getTask(null, files, _ -> {}, options, null, sources);
      CompilationUnitTree unit = parser.parse().iterator().next();
      String prefix = unit.getPackageName() == null ? "" : unit.getPackageName() + ".";

      Path root = sourceRoot(file, prefix);
      files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of(root));
      files.setLocationFromPaths(
          StandardLocation.CLASS_PATH, libraries.followedBy(ClassPath.ofParley()).entries());
      var output = new ClassCollector(files);
      if (!compiler.getTask(null, output, null, options, null, sources).call()) {
        throw new LaunchException(file + " does not compile");
      }
      return new Executable(
          prefix + mainClassOf(unit, file), libraries, output.classes, root.toString());
    } catch (IllegalArgumentException badOption) {
      throw new LaunchException("cannot compile " + file + ": " + badOption.getMessage());
    }
  }

  /** Preview features and incubator modules must be on for the compiler as for the ranks. */
  private static List<String> compilerOptions(List<String> jvmOptions) {
    var options = new ArrayList<>(List.of("-g", "-proc:none", "-Xlint:none", "-nowarn"));
    for (String option : jvmOptions) {
      if (option.equals("--enable-preview")) {
        options.addAll(List.of(option, "--source", String.valueOf(Runtime.version().feature())));
      } else if (option.startsWith("--add-modules=") || option.startsWith("--add-exports=")) {
        options.add(option);
      }
    }
    return options;
  }

  private static Path sourceRoot(Path file, String packagePrefix) {
    Path directory = file.toAbsolutePath().normalize().resolveSibling("");
    if (packagePrefix.isEmpty()) {
      return directory;
    }
    Path packagePath = Path.of(packagePrefix.replace('.', '/'));
    return directory.endsWith(packagePath)
        ? directory.resolve("../".repeat(packagePath.getNameCount())).normalize()
        : directory;
  }

  /** The first class that declares a main method, or else the first, which may inherit one. */
  private static String mainClassOf(CompilationUnitTree unit, Path file) throws LaunchException {
    List<ClassTree> classes =
        unit.getTypeDecls().stream()
            .filter(ClassTree.class::isInstance)
            .map(ClassTree.class::cast)
            .toList();
    if (classes.isEmpty()) {
      throw new LaunchException(file + " declares no class and no main method");
    }
    ClassTree main =
        classes.stream()
            .filter(SourceCompiler::declaresMain)
            .findFirst()
            .orElse(classes.getFirst());
    return main.getSimpleName().toString();
  }

  private static boolean declaresMain(ClassTree type) {
    return type.getMembers().stream()
        .anyMatch(member -> member instanceof MethodTree m && m.getName().contentEquals("main"));
  }

  /** The file that the user named. Its public class may have any name. */
  private static final class SourceFile extends SimpleJavaFileObject {
    private final Path file;

    SourceFile(Path file) {
      super(file.toUri(), Kind.SOURCE);
      this.file = file;
    }

    @Override
    public String getName() {
      return file.toString();
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) throws IOException {
      return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
    }

    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return kind == Kind.SOURCE && !simpleName.endsWith("-info");
    }
  }

  private static final class ClassCollector extends ForwardingJavaFileManager<JavaFileManager> {
    final Map<String, byte[]> classes = new HashMap<>();

    ClassCollector(JavaFileManager files) {
      super(files);
    }

    @Override
    public JavaFileObject getJavaFileForOutput(
        Location location, String className, JavaFileObject.Kind kind, FileObject sibling) {
      return new SimpleJavaFileObject(URI.create("memory:///" + kind.extension), kind) {
        @Override
        public OutputStream openOutputStream() {
          return new ByteArrayOutputStream() {
            @Override
            public void close() {
              classes.put(className, toByteArray());
            }
          };
        }
      };
    }
  }
}

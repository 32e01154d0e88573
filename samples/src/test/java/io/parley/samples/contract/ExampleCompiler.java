package io.parley.samples.contract;

import static java.util.stream.Collectors.joining;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/**
 * Compiles examples. One with a {@code main} method, or a class with imports, gets no help, so it
 * works as it is copied. Any other is a fragment of statements or of members, which is wrapped.
 * Each source keeps the line numbers of its page.
 */
final class ExampleCompiler implements AutoCloseable {
  private static final String IMPORTS =
      """
      import module java.base;
      import static java.lang.foreign.ValueLayout.*;
      import static org.assertj.core.api.Assertions.*;
      import static org.junit.jupiter.api.Assertions.*;
      import com.typesafe.config.Config;
      import com.typesafe.config.ConfigFactory;
      import io.parley.*;
      import io.parley.testkit.*;
      import org.apache.pekko.Done;
      import org.apache.pekko.NotUsed;
      import org.apache.pekko.actor.typed.*;
      import org.apache.pekko.actor.typed.javadsl.*;
      import org.apache.pekko.cluster.typed.*;
      import org.apache.pekko.stream.IOResult;
      import org.apache.pekko.stream.javadsl.*;
      import org.apache.pekko.util.ByteString;
      import org.junit.jupiter.api.*;
      """
          .replace('\n', ' ');

  /** In a class of its own, so that an example may declare these names again. */
  private static final String SCOPE =
      "class Scope { static Communicator world; static ActorSystem<?> system; static Parley parley;"
          + " }";

  private static final Pattern IMPORT = Pattern.compile("(?m)^[ \\t]*import [^;\\n]+;");
  private static final Pattern MAIN = Pattern.compile("\\bvoid main\\(");

  private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
  private final StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);

  /** Each error, as {@code page:line: message}. */
  List<String> errorsIn(List<Example> examples) throws IOException {
    var sources = new ArrayList<Source>();
    for (Example example : examples) {
      sources.add(sourceOf(example, "example" + sources.size()));
    }
    var found = new DiagnosticCollector<JavaFileObject>();
    task(sources, found).analyze();
    return errors(found).stream().map(ExampleCompiler::describe).toList();
  }

  @Override
  public void close() throws IOException {
    files.close();
  }

  private Source sourceOf(Example example, String name) throws IOException {
    var whole = new Source(example, name, "", "", "", example.code());
    var found = new DiagnosticCollector<JavaFileObject>();
    CompilationUnitTree unit = task(List.of(whole), found).parse().iterator().next();
    // The parser puts what is outside any class into one that is named after the file.
    boolean compact =
        unit.getTypeDecls().stream()
            .anyMatch(
                tree -> tree instanceof ClassTree type && type.getSimpleName().contentEquals(name));
    boolean isClass = !compact && errors(found).isEmpty() && !unit.getImports().isEmpty();
    if (!example.given().isEmpty() || !(isClass || MAIN.matcher(example.code()).find())) {
      return fragment(example, name);
    }
    return compact || unit.getPackage() != null
        ? whole
        : new Source(example, name, "package " + name + ";", "", "", example.code());
  }

  /** As statements or as members, whichever the parser gets further with. */
  private Source fragment(Example example, String name) throws IOException {
    String imports =
        IMPORT.matcher(example.code()).results().map(MatchResult::group).collect(joining());
    String code = IMPORT.matcher(example.code()).replaceAll("");
    String header =
        "package %s; %s %s %s class Fragment extends Scope {"
            .formatted(name, IMPORTS, imports, SCOPE);
    String given = example.given() + ";";
    // A fragment may return a value, return none, or never end.
    boolean isVoid = code.contains("return;");
    String opening = (isVoid ? "void" : "Object") + " fragment() throws Throwable { if (true) {";
    String closing = isVoid ? "\n}}}" : "\n} return null; }}";
    var statements = new Source(example, name, header, given, opening, code + closing);
    var members = new Source(example, name, header, given, "", code + "\n}");
    return firstSyntaxError(statements) >= firstSyntaxError(members) ? statements : members;
  }

  /** Its line, or more than any line if there is none. */
  private long firstSyntaxError(Source source) throws IOException {
    var found = new DiagnosticCollector<JavaFileObject>();
    task(List.of(source), found).parse();
    return errors(found).stream().mapToLong(Diagnostic::getLineNumber).min().orElse(Long.MAX_VALUE);
  }

  private JavacTask task(List<Source> sources, DiagnosticCollector<JavaFileObject> found) {
    List<String> options = List.of("-proc:none", "-Xmaxerrs", "1000", "--should-stop=ifError=FLOW");
    return (JavacTask) javac.getTask(null, files, found, options, null, sources);
  }

  private static List<Diagnostic<? extends JavaFileObject>> errors(
      DiagnosticCollector<JavaFileObject> found) {
    return found.getDiagnostics().stream()
        .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
        .toList();
  }

  private static String describe(Diagnostic<? extends JavaFileObject> error) {
    String message = error.getMessage(Locale.ROOT).replaceAll("\\s*\\n\\s*", "; ");
    if (!(error.getSource() instanceof Source source)) {
      return message;
    }
    long line = Math.max(error.getLineNumber(), source.example.fence() - 1);
    return source.example.page() + ":" + line + ": " + message;
  }

  private static final class Source extends SimpleJavaFileObject {
    final Example example;
    private final String text;

    /** The header and the given names take the line before the fence; the opening, the fence's. */
    Source(Example example, String name, String header, String given, String opening, String code) {
      super(URI.create("example:/" + name + ".java"), Kind.SOURCE);
      this.example = example;
      String before = "\n".repeat(Math.max(0, example.fence() - 2)) + header + given;
      this.text = before + (example.fence() > 1 ? "\n" : "") + opening + "\n" + code;
    }

    @Override
    public CharSequence getCharContent(boolean ignoreEncodingErrors) {
      return text;
    }

    /** A public class may have any name. */
    @Override
    public boolean isNameCompatible(String simpleName, Kind kind) {
      return !simpleName.endsWith("-info");
    }
  }
}

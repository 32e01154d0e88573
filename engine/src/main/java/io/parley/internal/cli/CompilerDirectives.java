package io.parley.internal.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells the ranks' JIT what to optimise early, and what not to: the resource says what, and why.
 */
final class CompilerDirectives {
  private static final String FILE = "compiler-directives.json";
  private static final Pattern NOTICE = Pattern.compile("\\d+ compiler directives added\\R");

  private CompilerDirectives() {}

  /** Returns the JVM flags that load them. */
  static List<String> installIn(Path directory) throws IOException {
    Path file = directory.resolve(FILE);
    try (InputStream directives =
        requireNonNull(CompilerDirectives.class.getResourceAsStream(FILE))) {
      Files.copy(directives, file);
    }
    return List.of(
        "-XX:+UnlockDiagnosticVMOptions",
        "-XX:CompileCommand=quiet",
        // Code that runs once for each large message would else stay slow for thousands of them.
        "-XX:CompileCommand=CompileThresholdScaling,io.parley.internal.*::*,0.1",
        "-XX:CompilerDirectivesFile=" + file);
  }

  /** The length of the notice that the JVM prints first, and that no flag silences; else 0. */
  static int noticeBytes(byte[] output, int length) {
    Matcher notice = NOTICE.matcher(new String(output, 0, length, StandardCharsets.ISO_8859_1));
    return notice.lookingAt() ? notice.end() : 0;
  }
}

package io.parley.internal.launcher.rank;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.PeerFailedException;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.util.Causes;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;

/** What a rank's main method threw, in the form that travels to the launcher. */
public record RankFailure(Kind kind, String description) {
  public enum Kind {
    /** The program has no entry point. That is no fault of any one rank. */
    NOT_STARTED,
    /** The program threw. */
    THREW,
    /** The program threw because another rank had gone, so the cause probably lies there. */
    LOST_PEER,
    /** The program threw nothing, but called abort. */
    ABORTED
  }

  public static RankFailure of(Throwable thrown) {
    if (thrown instanceof LaunchException) {
      return new RankFailure(Kind.NOT_STARTED, String.valueOf(thrown.getMessage()));
    }
    Kind kind = Causes.include(thrown, PeerFailedException.class) ? Kind.LOST_PEER : Kind.THREW;
    Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
      dropLauncherFrames(cause);
    }
    var trace = new StringWriter();
    thrown.printStackTrace(new PrintWriter(trace));
    return new RankFailure(kind, trace.toString().stripTrailing());
  }

  /** The file appears whole or not at all, even if the rank is killed meanwhile. */
  void writeTo(Path file) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".draft");
    Files.write(draft, encode().getBytes(UTF_8));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }

  public static Optional<RankFailure> readFrom(Path file) {
    try {
      return decode(Files.readString(file));
    } catch (IOException _) {
      return Optional.empty(); // It threw nothing.
    }
  }

  public String encode() {
    return kind + "\n" + description;
  }

  public static Optional<RankFailure> decode(String text) {
    String[] parts = text.split("\n", 2);
    return text.isEmpty()
        ? Optional.empty()
        : Optional.of(new RankFailure(Kind.valueOf(parts[0]), parts[1]));
  }

  /** Makes the trace end at the program's main method, as it would under plain {@code java}. */
  private static void dropLauncherFrames(Throwable thrown) {
    StackTraceElement[] frames = thrown.getStackTrace();
    int kept = frames.length;
    if (Arrays.stream(frames)
        .noneMatch(frame -> frame.getClassName().equals(MainMethod.class.getName()))) {
      return;
    }
    while (kept > 0 && isLauncherFrame(frames[kept - 1].getClassName())) {
      kept--;
    }
    thrown.setStackTrace(Arrays.copyOf(frames, kept));
  }

  private static boolean isLauncherFrame(String className) {
    return className.startsWith(RankMain.class.getPackageName() + ".")
        || className.equals(Thread.class.getName())
        || className.startsWith("java.lang.reflect.")
        || className.startsWith("jdk.internal.reflect.");
  }
}

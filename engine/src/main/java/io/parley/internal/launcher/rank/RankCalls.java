package io.parley.internal.launcher.rank;

import static java.util.Objects.requireNonNull;

import java.io.InputStream;
import java.io.PrintStream;
import org.jspecify.annotations.Nullable;

/**
 * What a rank that is a thread calls in place of the JDK's methods and fields of the same names.
 * Only code that {@link CallRewriter} has changed uses it, so there is always a rank.
 */
public final class RankCalls {
  private RankCalls() {}

  public static void exit(int status) {
    rank().exit(status);
  }

  public static void exit(Runtime runtime, int status) {
    exit(status);
  }

  public static void halt(Runtime runtime, int status) {
    rank().halt(status);
  }

  public static void addShutdownHook(Runtime runtime, Thread hook) {
    rank().hooks.add(hook);
  }

  public static boolean removeShutdownHook(Runtime runtime, Thread hook) {
    return rank().hooks.remove(hook);
  }

  public static InputStream in() {
    return rank().streams.in;
  }

  public static PrintStream out() {
    return rank().streams.out;
  }

  public static PrintStream err() {
    return rank().streams.err;
  }

  public static void setIn(InputStream in) {
    rank().streams.in = in;
  }

  public static void setOut(PrintStream out) {
    rank().streams.out = out;
  }

  public static void setErr(PrintStream err) {
    rank().streams.err = err;
  }

  public static @Nullable String readln() {
    return rank().streams.readLine();
  }

  public static @Nullable String readln(String prompt) {
    out().print(prompt);
    return readln();
  }

  private static ThreadRank rank() {
    return requireNonNull(ThreadRank.current());
  }
}

package io.parley.contract;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.parley.internal.remote.Access;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** An owner in a JVM of its own, which {@link OwnerMain} serves. */
final class ChildOwner implements Owner {
  /** A JVM takes too long to start for each test to have one. */
  private static final Map<Class<?>, ChildOwner> RUNNING = new HashMap<>();

  private final Process process;
  private final Writer requests;
  private final BufferedReader replies;

  private ChildOwner(Class<? extends MemoryProvider> provider) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                OwnerMain.class.getName(),
                provider.getName())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    requests = process.outputWriter(UTF_8);
    replies = process.inputReader(UTF_8);
  }

  /** Has a fresh end after each {@link #close}, and runs until {@link #stopAll}. */
  static synchronized ChildOwner of(Class<? extends MemoryProvider> provider) throws IOException {
    ChildOwner child = RUNNING.get(provider);
    if (child == null || !child.process.isAlive()) {
      child = new ChildOwner(provider);
      RUNNING.put(provider, child);
    }
    return child;
  }

  static synchronized void stopAll() throws IOException {
    try {
      for (ChildOwner child : RUNNING.values()) {
        child.stop();
      }
    } finally {
      RUNNING.clear();
    }
  }

  @Override
  public byte[] address() throws IOException {
    return HexFormat.of().parseHex(ask("address"));
  }

  @Override
  public Region expose(int bytes, long seed, Access access) throws IOException {
    String[] words = ask("expose", bytes, seed, access.name()).split(" ", -1);
    return new Region(
        Integer.parseInt(words[0]), Long.parseLong(words[1]), Long.parseLong(words[2]));
  }

  @Override
  public byte[] read(int region) throws IOException {
    return HexFormat.of().parseHex(ask("read", region));
  }

  @Override
  public boolean revoke(int region) throws IOException {
    return Boolean.parseBoolean(ask("revoke", region));
  }

  @Override
  public void release(int region) throws IOException {
    ask("release", region);
  }

  @Override
  public void closeArena(int region) throws IOException {
    ask("closeArena", region);
  }

  @Override
  public void poll() {
    // The child may need this core.
    LockSupport.parkNanos(50_000);
  }

  @Override
  public void close() throws IOException {
    ask(OwnerMain.REOPEN);
  }

  private void stop() throws IOException {
    try {
      requests.close();
      if (!process.waitFor(Duration.ofSeconds(20)) || process.exitValue() != 0) {
        throw new IOException("the owner did not end in good order: " + process);
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new IOException(interrupted);
    } finally {
      process.destroyForcibly();
    }
  }

  private String ask(Object... words) throws IOException {
    requests.write(Arrays.stream(words).map(String::valueOf).collect(joining(" ", "", "\n")));
    requests.flush();
    String reply = replies.readLine();
    if (reply == null) {
      throw new IOException("the owner died during " + Arrays.toString(words));
    }
    return reply;
  }
}

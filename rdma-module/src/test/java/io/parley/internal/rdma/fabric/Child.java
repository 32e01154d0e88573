package io.parley.internal.rdma.fabric;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.remote.Access;
import io.parley.internal.remote.RemotePeer;
import java.io.BufferedReader;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** A JVM that plays one part in a test. It ends with its input, so it cannot be orphaned. */
final class Child implements AutoCloseable {
  static final int BYTES = 16 << 20;

  final Process process;
  private final BufferedReader lines;

  Child(Map<String, String> environment, String... arguments) throws IOException {
    var command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                // So that the method is compiled by the time that it meets a null.
                "-XX:CompileCommand=quiet",
                "-XX:CompileCommand=BackgroundCompilation,*Child::lengthOf,false",
                "-cp",
                System.getProperty("java.class.path"),
                Child.class.getName()));
    command.addAll(List.of(arguments));
    var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().remove("IPATH_NO_BACKTRACE");
    builder.environment().putAll(environment);
    process = builder.start();
    lines = process.inputReader(UTF_8);
  }

  String readLine() throws IOException {
    return lines.readLine();
  }

  boolean hasLine() throws IOException {
    return lines.ready();
  }

  /** As in "STOP". */
  void signal(String name) throws IOException, InterruptedException {
    String command = "kill -" + name + " " + process.pid();
    if (new ProcessBuilder("sh", "-c", command).start().waitFor() != 0) {
      throw new IOException(command + " failed");
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  /** The arguments are a part, a provider, and what the part needs. */
  public static void main(String[] args) throws Exception {
    Thread.ofPlatform().daemon().start(Child::endWithInput);
    LibfabricMemory end = LibfabricMemory.open(args[1], "", Duration.ofSeconds(30));
    switch (args[0]) {
      case "own" -> {
        System.out.println(RegisteredBuffer.of(end, BYTES, 1, Access.WRITE).registration().key());
        System.out.println(HexFormat.of().formatHex(end.address()));
      }
      case "put" -> {
        RemotePeer peer = end.attach(HexFormat.of().parseHex(args[2]));
        RegisteredBuffer data = RegisteredBuffer.of(end, BYTES, 1, Access.LOCAL);
        System.out.println(Outcome.ofPut(peer, data, Long.parseLong(args[3])).await(end));
      }
      default -> {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        System.out.println(countNullChecks());
        long getenv = Linker.nativeLinker().defaultLookup().findOrThrow("getenv").address();
        long name = Arena.global().allocateFrom("FI_MR_CACHE_MAX_COUNT").address();
        System.out.println(Native.MEMORY.getString(Native.call(getenv, name)));
      }
    }
    while (true) {
      end.poll();
    }
  }

  /** In compiled code, each is a segmentation fault that the JVM must be the one to catch. */
  private static int countNullChecks() {
    int caught = 0;
    for (int i = 1; i <= 100_000; i++) {
      try {
        lengthOf(i % 20_000 == 0 ? null : new int[1]);
      } catch (RuntimeException _) {
        caught++;
      }
    }
    return caught;
  }

  private static int lengthOf(int[] array) {
    return array.length;
  }

  private static void endWithInput() {
    try {
      System.in.readAllBytes();
    } catch (IOException broken) {
      System.err.println(broken);
    }
    Runtime.getRuntime().halt(1);
  }
}

package io.parley.internal.doctor;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.internal.launcher.process.Jvm;
import io.parley.internal.rdma.SharedArena;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.Transfer;
import io.parley.internal.runtime.RemoteMemories;
import io.parley.internal.settings.Settings;
import io.parley.internal.wire.Backend;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A second process that tries to read from the doctor's back ends. It must be the child that reads:
 * a system that lets a process trace only its descendants forbids that, as it does between ranks.
 */
public final class Prober {
  private static final Duration LIMIT = Duration.ofSeconds(30);
  private static final Duration READ_LIMIT = Duration.ofSeconds(5);
  private static final long MARK = 0x5041524c4559L;
  private static final String WORKS = "works";

  private Prober() {}

  /** Standard input has the address, key and location, so that they are on no command line. */
  public static void main(String[] args) throws IOException {
    String[] given = new String(System.in.readAllBytes(), UTF_8).split(" ", -1);
    Settings settings = Settings.load(Map.of());
    try (RemoteMemory memory =
        RemoteMemories.open(Backend.valueOf(args[0]), settings, settings.bindAddress)) {
      System.out.print(
          read(
              memory,
              HexFormat.of().parseHex(given[0]),
              Long.parseLong(given[1]),
              Long.parseLong(given[2])));
    } catch (RemoteMemoryException failure) {
      System.out.print(failure.getMessage());
    }
  }

  /** Has another process get a word from this end. Returns what went wrong, or null. */
  static @Nullable String probe(RemoteMemory memory, Map<String, String> overrides)
      throws RemoteMemoryException, IOException {
    var command = new ArrayList<>(Jvm.quietCommand());
    command.add("-XX:TieredStopAtLevel=1");
    overrides.forEach((key, value) -> command.add("-D" + key + "=" + value));
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            Prober.class.getName(),
            memory.backend().name()));
    try (Arena arena = SharedArena.open()) {
      Registration word = memory.register(arena.allocateFrom(JAVA_LONG, MARK), Access.READ);
      Process child =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
      try {
        try (OutputStream input = child.getOutputStream()) {
          input.write(
              (HexFormat.of().formatHex(memory.address()) + " " + word.key() + " " + word.address())
                  .getBytes(UTF_8));
        }
        if (!pollUntil(memory, () -> !child.isAlive(), LIMIT)) {
          return "a second process had no answer within " + LIMIT.toSeconds() + " s";
        }
        String verdict = new String(child.getInputStream().readAllBytes(), UTF_8);
        return verdict.equals(WORKS)
            ? null
            : verdict.isEmpty()
                ? "a second process exited with status " + child.exitValue()
                : verdict;
      } finally {
        child.destroyForcibly();
        word.release();
      }
    }
  }

  private static String read(RemoteMemory memory, byte[] address, long key, long location)
      throws RemoteMemoryException {
    var outcome = new AtomicReference<@Nullable String>();
    var transfer =
        new Transfer(
            (done, problem) ->
                outcome.set(
                    problem != null
                        ? problem
                        : done.local.get(JAVA_LONG_UNALIGNED, 0) == MARK
                            ? WORKS
                            : "it read wrong bytes"));
    transfer.key = key;
    transfer.address = location;
    transfer.local = memory.allocateStaging(Long.BYTES);
    transfer.registration = memory.register(transfer.local, Access.LOCAL);
    memory.attach(address).get(transfer);
    pollUntil(memory, () -> outcome.get() != null, READ_LIMIT);
    return Objects.requireNonNullElse(
        outcome.get(), "a read did not finish within " + READ_LIMIT.toSeconds() + " s");
  }

  private static boolean pollUntil(RemoteMemory memory, BooleanSupplier done, Duration limit) {
    for (long startNs = System.nanoTime();
        !done.getAsBoolean() && System.nanoTime() - startNs < limit.toNanos(); ) {
      memory.poll();
      LockSupport.parkNanos(1_000_000);
    }
    return done.getAsBoolean();
  }
}

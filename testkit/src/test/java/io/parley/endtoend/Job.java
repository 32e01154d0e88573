package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.Program;
import io.parley.internal.job.LocalJob;
import io.parley.internal.settings.Settings;
import java.lang.foreign.Arena;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Runs ranks as threads under one choice of settings, and checks that they leak nothing. */
final class Job {
  /** The eager limit of every job that does not set its own. */
  static final int E = 4096;

  private final Map<String, String> settings;

  private Job(Map<String, String> settings) {
    this.settings = settings;
  }

  /** The links between hosts, on loopback, carrying every byte themselves. */
  static Stream<Job> networkVariants() {
    Job plain = new Job(Map.of("remote-memory", "none", "shortcut", "on"));
    return Stream.concat(
        plain.withEach("link", "udp", "tcp"),
        Stream.of(plain.with("link", "tcp").with("tls", "on")));
  }

  /** The links within a host. */
  static Stream<Job> hostVariants() {
    return Stream.of(new Job(Map.of()))
        .flatMap(job -> job.withEach("link", "auto", "ipc"))
        .flatMap(job -> job.withEach("shortcut", "on", "off"));
  }

  /** Each back end with each rendezvous that it supports, forced. */
  static Stream<Job> rendezvousVariants() {
    Job plain = new Job(Map.of());
    return Stream.of(
            plain.with("remote-memory", "auto").withEach("rendezvous", "get", "put"),
            plain.with("remote-memory", "mapped").withEach("rendezvous", "get", "put", "stream"),
            plain.with("remote-memory", "cma").withEach("rendezvous", "get", "stream"),
            plain.with("remote-memory", "libfabric").withEach("rendezvous", "get", "put", "stream"),
            plain.with("remote-memory", "none").withEach("rendezvous", "stream"))
        .flatMap(jobs -> jobs);
  }

  /** Each back end forced, between ranks that are linked as processes are. */
  static Stream<Job> backEndVariants() {
    return new Job(Map.of("link", "ipc"))
        .withEach("remote-memory", "mapped", "cma", "libfabric", "none");
  }

  /** Each rendezvous variant on each link, with and without the shortcut. */
  static Stream<Job> allRendezvousVariants() {
    return rendezvousVariants()
        .flatMap(job -> job.withEach("link", "auto", "ipc"))
        .flatMap(job -> job.withEach("shortcut", "on", "off"));
  }

  /** The key is relative to {@code parley}. */
  Job with(String key, Object value) {
    var changed = new TreeMap<>(settings);
    changed.put(key, value.toString());
    return new Job(changed);
  }

  /** Empty if this job leaves the setting alone. */
  String get(String key) {
    return settings.getOrDefault(key, "");
  }

  boolean has(String key, String value) {
    return value.equals(get(key));
  }

  boolean isOnNetwork() {
    return has("link", "udp") || has("link", "tcp");
  }

  /** Rank r runs the r-th program. */
  void run(Program... ranks) {
    run(ranks.length, world -> ranks[world.rank()].run(world));
  }

  void run(int ranks, Program program) {
    LocalJob.with(
        load(),
        () ->
            Parley.run(
                ranks,
                world -> {
                  runWithNativeMemory(world, program);
                  // After this, a message that nobody received has arrived and shows as a leak.
                  world.barrier();
                  assertNothingOpen(world);
                }));
  }

  /** For ranks that leave early, and so must call {@link #assertNothingOpen} themselves. */
  void runWithoutFinalBarrier(Program... ranks) {
    LocalJob.with(
        load(),
        () -> Parley.run(ranks.length, world -> runWithNativeMemory(world, ranks[world.rank()])));
  }

  /** Where the back end takes only memory from newArena(), that is the tests' native memory. */
  private void runWithNativeMemory(Communicator world, Program program) throws Exception {
    if (has("remote-memory", "mapped") || has("remote-memory", "libfabric")) {
      try (Arena arena = world.newArena()) {
        Memory.ARENA.set(arena);
        program.run(world);
      }
    } else {
      program.run(world);
    }
    if (settings.containsKey("rendezvous")) {
      Stream.of("get", "put")
          .filter(mode -> !has("rendezvous", mode))
          .forEach(mode -> assertThat(world.counters()).containsEntry("bytes." + mode, 0L));
    }
  }

  static void assertNothingOpen(Communicator world) {
    assertThat(world.counters())
        .as("what rank %d still holds", world.rank())
        .containsEntry("requests.open", 0L)
        .containsEntry("registrations.open", 0L)
        .containsEntry("bytes.unexpected", 0L);
  }

  @Override
  public String toString() {
    return settings.toString();
  }

  private Stream<Job> withEach(String key, String... values) {
    return Stream.of(values).map(value -> with(key, value));
  }

  private Settings load() {
    var overrides = new HashMap<>(Map.of("parley.eager-limit", Integer.toString(E)));
    settings.forEach((key, value) -> overrides.put("parley." + key, value));
    Settings loaded = Settings.load(overrides);
    io.parley.contract.Availability.assumeBackEnds(loaded);
    return loaded;
  }
}

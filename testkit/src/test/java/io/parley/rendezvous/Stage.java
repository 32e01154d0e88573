package io.parley.rendezvous;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Parley;
import io.parley.Program;
import io.parley.contract.Availability;
import io.parley.internal.job.LocalJob;
import io.parley.internal.remote.OneSided;
import io.parley.internal.request.Tuning;
import io.parley.internal.runtime.RemoteMemories;
import io.parley.internal.settings.Settings;
import io.parley.testkit.internal.Search;
import io.parley.testkit.internal.Setup;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Two ranks on one back end, real or simulated, with every message a rendezvous in a forced mode.
 */
record Stage(String memory, Tuning.Rendezvous mode) {
  private static final String SIMULATED = "simulated";
  private static final int SEEDS = 10;

  /** A fresh pair of watched back ends, and the program that uses them. */
  interface Play {
    Program with(WatchedMemory sender, WatchedMemory receiver);
  }

  static Stream<Stage> gets() {
    return Stream.of(SIMULATED, "auto", "mapped", "cma", "libfabric")
        .map(memory -> new Stage(memory, Tuning.Rendezvous.GET));
  }

  static Stream<Stage> all() {
    return Stream.concat(
        gets(),
        gets()
            .filter(stage -> !stage.memory.equals("cma"))
            .map(stage -> new Stage(stage.memory, Tuning.Rendezvous.PUT)));
  }

  boolean isGet() {
    return mode == Tuning.Rendezvous.GET;
  }

  String counter() {
    return isGet() ? "bytes.get" : "bytes.put";
  }

  void run(int tokens, Play play) {
    for (int seed = 0; seed < (memory.equals(SIMULATED) ? SEEDS : 1); seed++) {
      List<WatchedMemory> watched = List.of(new WatchedMemory(), new WatchedMemory());
      Program program = play.with(watched.get(0), watched.get(1));
      Program checked =
          world -> {
            program.run(world);
            assertThat(world.counters())
                .containsEntry("registrations.open", 0L)
                .containsEntry("transfers.open", 0L)
                .containsEntry("requests.open", 0L);
            world.barrier();
          };
      if (memory.equals(SIMULATED)) {
        var rig =
            new Setup.Rig(
                mode,
                new OneSided.Limits(tokens, 4096, 0),
                (rank, real) -> watched.get(rank).around(real));
        Search.run(Setup.of(2).with(new Setup.NoBuffering()).with(rig), seed, checked);
      } else {
        Settings settings =
            Settings.load(
                Map.of(
                    "parley.remote-memory",
                    memory,
                    "parley.rendezvous",
                    isGet() ? "get" : "put",
                    "parley.eager-limit",
                    "0",
                    "parley.transfers.min-segment",
                    "0",
                    "parley.transfers.tokens",
                    Integer.toString(tokens)));
        Availability.assumeBackEnds(settings);
        LocalJob.with(
            settings,
            rank ->
                List.of(watched.get(rank).around(RemoteMemories.open(settings, true).getFirst())),
            () -> Parley.run(2, checked));
      }
      watched.forEach(
          end -> assertThat(end.releaseCounts()).as("releases").allMatch(count -> count == 1));
    }
  }
}

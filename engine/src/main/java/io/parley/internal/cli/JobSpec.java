package io.parley.internal.cli;

import io.parley.internal.engine.Settings;
import java.util.List;
import java.util.Optional;

/** How to run a job, whatever its program. Without hosts, it runs here. */
record JobSpec(int ranks, List<String> jvmOptions, boolean tagOutput, Optional<Hosts> hosts) {
  /** Where the ranks go, and the settings that say how to get there. */
  record Hosts(List<Hostfile.Share> shares, Settings settings) {}
}

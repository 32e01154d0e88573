package io.parley.internal.cli;

import java.util.List;

/** How to run a job, whatever its program. */
record JobSpec(int ranks, List<String> jvmOptions, boolean tagOutput) {}

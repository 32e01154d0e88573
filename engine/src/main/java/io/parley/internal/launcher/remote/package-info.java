/** Runs a job's ranks on other hosts, each host's under an agent that ssh or srun starts. */
@NullMarked
package io.parley.internal.launcher.remote;

import org.jspecify.annotations.NullMarked;

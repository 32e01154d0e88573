package io.parley.internal.launcher.process;

import io.parley.internal.launcher.program.Executable;
import java.nio.file.Path;
import java.util.List;

/** All that a host must know to start a job's ranks. {@code directory} is where they work. */
public record Launch(JobSpec spec, Executable executable, List<String> arguments, Path directory) {}

package io.parley.internal.launcher.process;

import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.program.Executable;
import io.parley.internal.launcher.rank.RankMain;
import io.parley.internal.linux.Linux;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command line that starts each process of a job. */
final class RankCommand {
  private final JobSpec spec;
  private final Executable executable;
  private final List<String> arguments;
  private final Path jobDirectory;
  private final ClassPath classPath;
  private final List<String> cacheFlags;
  private final List<String> heapFlags;

  /** Puts into the job directory what the ranks need to start. */
  RankCommand(Launch launch, int ranksOnHost, Path jobDirectory) throws IOException {
    this.executable = launch.executable();
    this.spec = launch.spec();
    this.arguments = launch.arguments();
    this.jobDirectory = jobDirectory;
    ClassPath program = executable.installIn(jobDirectory.resolve("classes"));
    Optional<StartupCache> cache = StartupCache.named().filter(StartupCache::isReady);
    if (cache.isPresent()
        && !userSets(StartupCache.CONFLICTING_OPTIONS)
        && StartupCache.suits(program)) {
      this.cacheFlags = cache.get().jvmFlags();
      this.classPath =
          ClassPath.ofParley().jars().followedBy(program).followedBy(ClassPath.ofParley());
    } else {
      this.cacheFlags = List.of();
      // The program's entries come first, so that its own libraries and logging back end win.
      this.classPath = program.followedBy(ClassPath.ofParley());
    }
    this.heapFlags = HeapDefaults.jvmFlags(ranksOnHost, spec.threads(), spec.jvmOptions());
  }

  /** For the process that runs these ranks. */
  List<String> forRanks(List<Integer> ranks, boolean relayedInput) {
    // The user's flags come last, and so override these.
    var command = new ArrayList<>(Jvm.quietCommand());
    command.addAll(cacheFlags);
    command.addAll(heapFlags);
    if (hugePagesNeedAsking() && !userSets("UseZGC")) { // It would print a warning.
      command.add("-XX:+UseTransparentHugePages"); // Large arrays then copy with few TLB misses.
    }
    command.addAll(spec.jvmOptions());
    spec.debugging()
        .filter(debugging -> ranks.contains(debugging.rank()))
        .ifPresent(
            debugging ->
                command.add(
                    "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:"
                        + debugging.port()));
    command.add("-Dparley.rank=" + ranks.getFirst());
    command.add("-Dparley.size=" + spec.ranks());
    command.add("-Dparley.job-directory=" + jobDirectory);
    if (spec.threads()) {
      command.add("-D" + RankMain.THREADS + "=" + spec.tagOutput());
    }
    if (!executable.sourceRoot().isEmpty()) {
      command.add("-D" + RankMain.SOURCES + "=" + executable.sourceRoot());
    }
    if (relayedInput) {
      command.add("-D" + RankMain.RELAYED_INPUT + "=true");
    }
    command.addAll(List.of("-cp", classPath.toString(), RankMain.class.getName()));
    command.add(String.valueOf(ProcessHandle.current().pid()));
    command.add(executable.mainClass());
    command.addAll(arguments);
    return command;
  }

  private static boolean hugePagesNeedAsking() {
    try {
      return Files.readString(Linux.file("/sys/kernel/mm/transparent_hugepage/enabled"))
          .contains("[madvise]");
    } catch (IOException _) {
      return false;
    }
  }

  private boolean userSets(String optionPattern) {
    Stream<String> environment =
        Jvm.OPTION_VARIABLES.stream().map(System::getenv).filter(Objects::nonNull);
    return Stream.concat(spec.jvmOptions().stream(), environment)
        .anyMatch(Pattern.compile(optionPattern).asPredicate());
  }
}

package io.parley.internal.cli;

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

/** The command line that starts each rank of a job. */
final class RankCommand {
  private final JobSpec spec;
  private final String mainClass;
  private final List<String> arguments;
  private final String meetingPlace;
  private final Path launcherFiles;
  private final ClassPath classPath;
  private final List<String> compilerFlags;
  private final List<String> cacheFlags;

  /**
   * Puts into the job directory what the ranks need to start.
   *
   * @param meetingPlace the JVM option by which they find each other
   */
  RankCommand(Launch launch, String meetingPlace, Path jobDirectory) throws IOException {
    Executable executable = launch.executable();
    this.spec = launch.spec();
    this.mainClass = executable.mainClass();
    this.arguments = launch.arguments();
    this.meetingPlace = meetingPlace;
    this.launcherFiles = Files.createDirectory(jobDirectory.resolve("launcher"));
    ClassPath program = executable.installIn(launcherFiles.resolve("classes"));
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
    this.compilerFlags = CompilerDirectives.installIn(launcherFiles);
  }

  List<String> forRank(int rank) {
    // The user's flags come last, and so override these.
    var command = new ArrayList<>(Jvm.quietCommand());
    command.addAll(cacheFlags);
    if (!userSets("-XX:\\+Use\\w+GC\\b")) {
      // Ranks keep every core busy, which leaves none for G1's concurrent work; its barriers cost
      // too.
      command.add("-XX:+UseParallelGC");
      if (!userSets("-Xmn|-Xm[sx]\\d{1,2}[mM]|NewSize|NewRatio")) {
        // Left to grow, the young generation keeps touching new pages, and each is a page fault.
        command.add("-Xmn32m");
      }
      if (!userSets("Tenur")) {
        // What start-up leaves would be copied at seven collections, each stopping every rank.
        command.add("-XX:InitialTenuringThreshold=1");
      }
    }
    if (hugePagesNeedAsking() && !userSets("UseZGC")) { // It would print a warning.
      command.add("-XX:+UseTransparentHugePages"); // Large arrays then copy with few TLB misses.
    }
    command.addAll(compilerFlags);
    command.addAll(spec.jvmOptions());
    command.add("-Dparley.rank=" + rank);
    command.add("-Dparley.size=" + spec.ranks());
    command.add(meetingPlace);
    command.addAll(List.of("-cp", classPath.toString(), RankMain.class.getName()));
    command.add(String.valueOf(ProcessHandle.current().pid()));
    command.add(failureFile(rank).toString());
    command.add(mainClass);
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

  static Path jobDirectoryOf(Path failureFile) {
    return failureFile.resolve("../..").normalize();
  }

  Path failureFile(int rank) {
    return launcherFiles.resolve("failure-" + rank);
  }
}

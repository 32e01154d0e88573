package io.parley.internal.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The command line that starts each rank of a job. */
final class RankCommand {
  /** The user's flags come after these, and so override them. */
  private static final List<String> QUIET_JVM =
      List.of(
          "--enable-native-access=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow",
          "-XX:-UsePerfData", // A killed JVM would leave its hsperfdata file.
          "-Dslf4j.internal.verbosity=ERROR"); // The program may bring a second back end.

  private final JobSpec spec;
  private final String mainClass;
  private final List<String> arguments;
  private final String meetingPlace;
  private final Path launcherFiles;
  private final ClassPath classPath;
  private final List<String> compilerFlags;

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
    this.classPath = executable.installIn(launcherFiles.resolve("classes"));
    this.compilerFlags = CompilerDirectives.installIn(launcherFiles);
  }

  List<String> forRank(int rank) {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(QUIET_JVM);
    if (!userSets("-XX:\\+Use\\w+GC\\b")) {
      // Ranks keep every core busy, which leaves none for G1's concurrent work; its barriers cost
      // too.
      command.add("-XX:+UseParallelGC");
      if (!userSets("-Xmn|-Xm[sx]\\d{1,2}[mM]|NewSize|NewRatio")) {
        // Left to grow, the young generation keeps touching new pages, and each is a page fault.
        command.add("-Xmn32m");
      }
    }
    if (hugePagesNeedAsking()) {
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
      return Files.readString(Path.of("/sys/kernel/mm/transparent_hugepage/enabled"))
          .contains("[madvise]");
    } catch (IOException _) {
      return false;
    }
  }

  private boolean userSets(String optionPattern) {
    Stream<String> environment =
        Stream.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
            .map(System::getenv)
            .filter(Objects::nonNull);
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

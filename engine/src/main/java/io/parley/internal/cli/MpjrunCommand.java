package io.parley.internal.cli;

import io.parley.internal.launcher.process.JobSpec;
import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.program.Executable;
import io.parley.internal.launcher.program.LaunchException;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * Starts a program of the package {@code mpi}, with the flags of MPJ Express's {@code mpjrun.sh}.
 */
@Command(
    name = "mpjrun",
    description = "Run an MPJ Express program, with the flags of mpjrun.sh.",
    footer = {
      "%nExamples:",
      "  parley mpjrun -np 4 -cp classes Main input.dat",
      "  parley mpjrun -np 8 -dev niodev -machinesfile machines -jar app.jar"
    },
    sortOptions = false,
    sortSynopsis = false)
final class MpjrunCommand implements Callable<Integer> {
  /** In the module mpj, on which the engine does not depend. */
  private static final String STARTER = "mpi.Starter";

  private static final Path DEFAULT_MACHINES = Path.of("machines");

  /**
   * Parley chooses its own links, so a device only says where ranks run, and whether as threads.
   */
  enum Device {
    MULTICORE,
    HYBDEV,
    NIODEV,
    MXDEV,
    NATIVE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(names = "-np", paramLabel = "RANKS", description = "How many ranks; 1 by default.")
  int ranks = 1;

  @Option(
      names = {"-cp", "-classpath"},
      paramLabel = "PATH",
      description =
          "The program's class path. The working directory is added, and mpj.jar left out.")
  String classPath = "";

  @Option(names = "-jar", description = "The program is a jar with a Main-Class.")
  boolean jar;

  @Option(
      names = "-dev",
      paramLabel = "DEVICE",
      description =
          "multicore, the default: threads on this host. hybdev: threads on each machine. niodev,"
              + " mxdev or native: processes.")
  Device device = Device.MULTICORE;

  @Option(
      names = "-machinesfile",
      paramLabel = "FILE",
      description =
          "The hosts, unless the device is multicore. By default the file 'machines', if there is"
              + " one.")
  @Nullable Path machines;

  @Option(
      names = "-wdir",
      paramLabel = "DIRECTORY",
      description = "Where the ranks work; by default here.")
  Path directory = Path.of("");

  @Mixin JobOptions options = new JobOptions();

  @Parameters(
      index = "0",
      paramLabel = "PROGRAM",
      description = "main.Class, app.jar or Program.java.")
  String program = "";

  @Parameters(
      index = "1..*",
      paramLabel = "ARG",
      description = "What MPI.Init returns. In main they follow the rank, the size and the device.")
  List<String> arguments = new ArrayList<>();

  @Override
  public Integer call() throws LaunchException, IOException, InterruptedException {
    if (!Files.isDirectory(directory)) {
      throw new LaunchException(
          "-wdir names " + directory.toAbsolutePath() + ", which is no directory");
    } else if (jar && !program.endsWith(".jar")) {
      throw new LaunchException("-jar must be followed by a .jar file, not '" + program + "'");
    }
    options.threads |= device == Device.MULTICORE || device == Device.HYBDEV;
    if (device == Device.MULTICORE) {
      if (machines != null) {
        System.err.println(
            "parley: -dev multicore runs on this host alone; to use "
                + machines
                + ", add -dev hybdev");
      }
    } else if (machines != null) {
      options.hostfile = machines;
    } else if (options.hostfile == null && Files.isRegularFile(DEFAULT_MACHINES)) {
      options.hostfile = DEFAULT_MACHINES;
    }
    JobSpec spec = options.toSpec(ranks, null);
    Executable own = Executable.resolve(program, libraries(), spec.jvmOptions());
    var starter = new Executable(STARTER, own.classPath(), own.compiledClasses(), own.sourceRoot());
    List<String> all =
        Stream.concat(
                Stream.of(
                    own.mainClass(), device == Device.MULTICORE ? "smpdev" : device.toString()),
                arguments.stream())
            .toList();
    return RunCommand.launch(spec, starter, all, directory.toAbsolutePath());
  }

  /**
   * Old scripts name MPJ Express's own jar, which may be gone, and would hide Parley's package if
   * it is not.
   */
  private ClassPath libraries() throws LaunchException, IOException {
    ClassPath libraries = ClassPath.EMPTY;
    for (String entry : classPath.split(File.pathSeparator, -1)) {
      if (!entry.isEmpty() && Files.exists(Path.of(entry.replaceFirst("\\*$", "")))) {
        libraries = libraries.followedBy(ClassPath.parse(entry));
      }
    }
    return new ClassPath(
            libraries.entries().stream().filter(entry -> !entry.endsWith("mpj.jar")).toList())
        .followedBy(ClassPath.of(directory));
  }
}

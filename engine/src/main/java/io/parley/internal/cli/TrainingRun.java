package io.parley.internal.cli;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import io.parley.Request;
import io.parley.internal.cluster.Assignment;
import io.parley.internal.cluster.ClusterRank;
import io.parley.internal.host.JobDirectory;
import io.parley.internal.host.Site;
import io.parley.internal.job.LocalJob;
import io.parley.internal.launcher.process.HeapDefaults;
import io.parley.internal.launcher.process.Signals;
import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.program.Executable;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.launcher.rank.RankMain;
import io.parley.internal.net.Addresses;
import io.parley.internal.settings.PortRange;
import io.parley.internal.settings.Settings;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import picocli.CommandLine;

/**
 * What the JDK watches to make the {@link StartupCache}: a little of all that a launcher and its
 * ranks do as they start. It talks only to itself.
 */
public final class TrainingRun {
  private static final int[] COUNTS = {1, 64 * 1024};

  private TrainingRun() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length > 0) {
      try (Communicator world = Parley.init()) {
        talk(world);
        System.out.printf(Locale.ROOT, "%.3f%n", 1.0);
      }
      return;
    }
    try (JobDirectory directory = JobDirectory.create(Site.alone(2), false)) {
      launch(directory.path());
    }
    LocalJob.with(
        Settings.load(Map.of("parley.link", "ipc")), () -> Parley.run(2, TrainingRun::talk));
    try {
      LocalJob.with(
          Settings.load(Map.of("parley.link", "udp")), () -> Parley.run(2, TrainingRun::talk));
      formCluster();
    } catch (IOException | RuntimeException _) {
      // Without loopback, the cache still serves jobs on one host.
    }
    // Last, since it ends the JVM.
    JobDirectory directory = JobDirectory.create(Site.alone(2), true);
    Runtime.getRuntime().addShutdownHook(new Thread(directory::close));
    RankMain.rehearseThreads(directory.path(), TrainingRun.class.getName());
  }

  private static void launch(Path directory) throws IOException {
    CommandLine.ParseResult _ = Main.commandLine().parseArgs("run", "-n", "2", "Program.java");
    List<String> _ = HeapDefaults.jvmFlags(8, false, List.of());
    Signals.handle("USR1", () -> {});
    Path source =
        Files.writeString(
            directory.resolve("Program.java"),
            "void main() { io.parley.Parley.run(1, world -> IO.println(\"rank \" + world)); }");
    try {
      Executable _ = Executable.resolve(source.toString(), ClassPath.EMPTY, List.of());
    } catch (LaunchException _) {
      // This Java has no compiler.
    }
  }

  private static void talk(Communicator world) {
    int rank = world.rank();
    int other = world.size() - 1 - rank;
    try (Arena arena = world.newArena()) {
      for (int count : COUNTS) {
        for (Buffer both :
            List.of(
                Buffer.of(new double[2 * count]),
                Buffer.of(arena.allocate(JAVA_DOUBLE, 2L * count), JAVA_DOUBLE))) {
          Buffer data = both.slice(0, count);
          Buffer into = both.slice(count, count);
          Request.awaitAll(world.ireceive(into, other, 0), world.isend(data, other, 0));
          world.sendReceive(data, other, 0, into, other, 0);
          world.allReduce(data, into, Op.SUM);
          world.broadcast(data, 0);
        }
      }
      world.barrier();
    }
  }

  private static void formCluster() throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    int port;
    try (Addresses.Port free = Addresses.bind(loopback, PortRange.parse(""))) {
      port = free.number();
    }
    var alone =
        new Assignment(
            0,
            1,
            InetSocketAddress.createUnresolved(loopback.getHostAddress(), port),
            true,
            UUID.randomUUID().toString());
    try (Communicator world =
        ClusterRank.join(alone, Settings.load(Map.of())).asCurrent(Parley::init)) {
      talk(world);
    }
  }
}

package io.parley.internal.launcher.remote;

import static java.util.Objects.requireNonNull;

import io.parley.internal.host.Site;
import io.parley.internal.host.ThisHost;
import io.parley.internal.launcher.output.Output;
import io.parley.internal.launcher.process.Launch;
import io.parley.internal.launcher.process.LocalRanks;
import io.parley.internal.launcher.process.RankExit;
import io.parley.internal.launcher.process.Ranks;
import io.parley.internal.launcher.process.Signals;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.launcher.rank.RankFailure;
import io.parley.internal.linux.Processes;
import io.parley.internal.wire.Header;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Runs one host's share of a job for a launcher elsewhere, which starts it through the remote shell
 * or srun. When its input ends or falls silent, the launcher is gone or done, and it stops the
 * ranks.
 */
public final class HostAgent implements Ranks.Listener {
  private static final Duration INPUT_LOOKS = Duration.ofMillis(20);
  private static final int LOOKS_PER_SCAN = 50;

  private final AgentProtocol launcher =
      new AgentProtocol(new FileOutputStream(FileDescriptor.out));
  private final DataInputStream orders = new DataInputStream(System.in);
  private final ExecutorService input =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
  private @Nullable LocalRanks ranks;
  private @Nullable BoardMirror mirror;
  private boolean stopped;

  private HostAgent() {}

  public static void main(String[] args) {
    var agent = new HostAgent();
    Runtime.getRuntime().addShutdownHook(new Thread(agent::stop));
    try {
      agent.serve();
    } catch (EOFException _) {
      // The launcher has gone.
    } catch (IOException | LaunchException | RuntimeException failure) {
      System.err.println(failure.getMessage());
      System.exit(1);
    }
    System.exit(0);
  }

  @Override
  public void exited(RankExit exit) {
    launcher.send(
        AgentProtocol.EXITED,
        out -> {
          out.writeInt(exit.rank());
          out.writeInt(exit.status());
          AgentProtocol.writeText(out, exit.failure().map(RankFailure::encode).orElse(""));
        });
  }

  @Override
  public void lost(String why) {
    System.err.println(why);
    System.exit(1);
  }

  private void serve() throws IOException, LaunchException {
    launcher.send(
        out -> out.writeBytes("\n" + AgentProtocol.GREETING + Header.WIRE_VERSION + "\n"));
    launcher.startHeartbeat();
    Launch launch = AgentProtocol.readLaunch(orders);
    List<Integer> hostsByRank =
        AgentProtocol.readTexts(orders).stream().map(Integer::valueOf).toList();
    List<String> hosts = AgentProtocol.readTexts(orders);
    int host = orders.readInt();
    String wanted = AgentProtocol.readText(orders);
    String secret = AgentProtocol.readText(orders);
    var silence = new ReadTimeout(launch.settings().peerTimeout, () -> System.exit(1));
    if (host == 0) {
      String told =
          launch.settings().bindAddress.isEmpty() ? wanted : launch.settings().bindAddress;
      String own =
          ThisHost.id() + " " + HostAddress.ofFirst(told, hosts.size() == 1 ? List.of() : hosts);
      launcher.send(AgentProtocol.ADDRESS, out -> AgentProtocol.writeText(out, own));
    }
    for (int kind; (kind = silence.awaitMessage(orders)) >= 0; ) {
      switch (kind) {
        case AgentProtocol.START -> {
          String[] first = AgentProtocol.readText(orders).split(" ", 2);
          start(
              launch,
              new Site(
                  hostsByRank,
                  host,
                  wanted.isEmpty()
                      ? HostAddress.facing(Long.parseLong(first[0]), first[1])
                      : wanted,
                  secret));
        }
        case AgentProtocol.NEWS ->
            requireNonNull(mirror).take(orders.readInt(), AgentProtocol.readBytes(orders));
        case AgentProtocol.SIGNAL -> requireNonNull(ranks).signal(AgentProtocol.readText(orders));
        case AgentProtocol.INPUT -> {
          byte[] bytes = AgentProtocol.readBytes(orders);
          input.execute(() -> passOn(bytes));
        }
        default -> {}
      }
    }
  }

  private synchronized void start(Launch launch, Site site) throws IOException {
    if (stopped) {
      throw new EOFException();
    }
    var started =
        new LocalRanks(
            launch, site, true, output(AgentProtocol.OUTPUT), output(AgentProtocol.ERROR_OUTPUT));
    ranks = started;
    started.start(this);
    // A scheduler signals this process, and the launcher decides when the job is over.
    Signals.handle("TERM", () -> started.signal("TERM"));
    Signals.handle("USR1", () -> started.signal("USR1"));
    if (site.spansHosts()) {
      mirror = new BoardMirror(site, launch.settings(), started, launcher);
      mirror.start(this);
    }
    if (site.isHere(0)) {
      input.execute(() -> askForInputOnceWanted(started));
    }
  }

  /**
   * Input that no rank reads stays with the launcher's caller. A child process, or a reader of
   * /dev/stdin, gives no sign, and is seen waiting instead.
   */
  private void askForInputOnceWanted(LocalRanks started) {
    ProcessHandle zero = started.first().toHandle();
    for (long look = 1; zero.isAlive(); look++) {
      if (Files.exists(started.files.inputWanted())
          || (look % LOOKS_PER_SCAN == 0
              && Stream.concat(Stream.of(zero), zero.descendants())
                  .anyMatch(process -> Processes.awaitsPipe(process.pid())))) {
        launcher.send(AgentProtocol.INPUT_WANTED, _ -> {});
        return;
      }
      LockSupport.parkNanos(INPUT_LOOKS.toNanos());
    }
  }

  private synchronized void stop() {
    stopped = true;
    CloseHelper.close(ranks);
  }

  private void passOn(byte[] bytes) {
    try {
      OutputStream rankZero = requireNonNull(ranks).first().getOutputStream();
      rankZero.write(bytes);
      rankZero.flush();
      if (bytes.length == 0) {
        rankZero.close();
      } else {
        launcher.send(AgentProtocol.INPUT_WANTED, _ -> {});
      }
    } catch (IOException _) {
      // Rank 0 wants no more.
    }
  }

  private Output output(byte kind) {
    return (rank, bytes, length) ->
        launcher.send(
            kind,
            out -> {
              out.writeInt(rank);
              AgentProtocol.writeBytes(out, bytes, length);
            });
  }
}

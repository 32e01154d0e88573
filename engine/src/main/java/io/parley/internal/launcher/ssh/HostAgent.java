package io.parley.internal.launcher.ssh;

import static java.util.Objects.requireNonNull;

import io.parley.internal.launcher.process.Launch;
import io.parley.internal.launcher.process.LocalRanks;
import io.parley.internal.launcher.process.RankExit;
import io.parley.internal.launcher.process.Ranks;
import io.parley.internal.launcher.rank.RankFailure;
import io.parley.internal.net.Addresses;
import io.parley.internal.settings.PortRange;
import io.parley.internal.wire.Header;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Runs one host's share of a job for a launcher elsewhere, which starts it through the remote
 * shell. When its input ends or falls silent, the launcher is gone or done, and it stops the ranks.
 */
public final class HostAgent implements Ranks.Listener {
  private final AgentProtocol launcher =
      new AgentProtocol(new FileOutputStream(FileDescriptor.out));
  private final DataInputStream orders = new DataInputStream(System.in);
  private final ExecutorService input =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().daemon().factory());
  private @Nullable LocalRanks ranks;
  private boolean stopped;

  private HostAgent() {}

  public static void main(String[] args) {
    var agent = new HostAgent();
    Runtime.getRuntime().addShutdownHook(new Thread(agent::stop));
    try {
      agent.serve();
    } catch (EOFException _) {
      // The launcher has gone.
    } catch (IOException | RuntimeException failure) {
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
    throw new IllegalStateException(why);
  }

  private void serve() throws IOException {
    launcher.send(
        out -> out.writeBytes("\n" + AgentProtocol.GREETING + Header.WIRE_VERSION + "\n"));
    launcher.startHeartbeat();
    Launch launch = AgentProtocol.readLaunch(orders);
    List<Integer> share = AgentProtocol.readTexts(orders).stream().map(Integer::valueOf).toList();
    List<String> hosts = AgentProtocol.readTexts(orders);
    String secret = AgentProtocol.readText(orders);
    var silence = new ReadTimeout(Duration.ofMillis(orders.readLong()), () -> System.exit(1));
    if (share.contains(0)) {
      String coordinator =
          chooseCoordinator(hosts, PortRange.parse(AgentProtocol.readText(orders)));
      launcher.send(AgentProtocol.COORDINATOR, out -> AgentProtocol.writeText(out, coordinator));
    }
    for (int kind; (kind = silence.awaitMessage(orders)) >= 0; ) {
      if (kind == AgentProtocol.START) {
        start(
            launch,
            share,
            new LocalRanks.AcrossHosts(
                AgentProtocol.readText(orders), secret, launcher::sendPause));
      } else if (kind == AgentProtocol.PAUSE) {
        notePause(orders.readInt(), orders.readLong());
      } else if (kind == AgentProtocol.INPUT) {
        byte[] bytes = AgentProtocol.readBytes(orders);
        input.execute(() -> passOn(bytes));
      }
    }
  }

  private synchronized void start(
      Launch launch, List<Integer> share, LocalRanks.AcrossHosts acrossHosts) throws IOException {
    if (!stopped) {
      ranks =
          new LocalRanks(
              launch,
              share,
              acrossHosts,
              output(AgentProtocol.OUTPUT),
              output(AgentProtocol.ERROR_OUTPUT));
      ranks.start(this);
    }
  }

  private void notePause(int rank, long node) {
    if (ranks != null) {
      ranks.notePause(rank, node);
    }
  }

  private synchronized void stop() {
    stopped = true;
    CloseHelper.close(ranks);
  }

  private void passOn(byte[] bytes) {
    try {
      OutputStream rankZero = requireNonNull(ranks).input();
      rankZero.write(bytes);
      rankZero.flush();
      if (bytes.length == 0) {
        rankZero.close();
      }
      launcher.send(AgentProtocol.INPUT_TAKEN, _ -> {});
    } catch (IOException _) {
      // Rank 0 wants no more.
    }
  }

  private Ranks.Output output(byte kind) {
    return (rank, bytes, length) ->
        launcher.send(
            kind,
            out -> {
              out.writeInt(rank);
              AgentProtocol.writeBytes(out, bytes, length);
            });
  }

  private static String chooseCoordinator(List<String> hosts, PortRange ports) throws IOException {
    InetAddress address = ownAddress(hosts);
    try (Addresses.Port free = Addresses.bind(address, ports)) {
      return (address instanceof Inet4Address
              ? address.getHostAddress()
              : "[" + address.getHostAddress() + "]")
          + ":"
          + free.number();
    }
  }

  /**
   * The address that the ranks here are told to bind, or else the one that faces the first of these
   * that is not loopback: this host's name, another host's, the launcher. A name may be known only
   * to ssh, and Debian maps a host's own to loopback.
   */
  private static InetAddress ownAddress(List<String> hosts) {
    String told = System.getenv().getOrDefault("PARLEY_BIND_ADDRESS", "").strip();
    if (!told.isEmpty()) {
      InetAddress bound = Addresses.resolve(told, "PARLEY_BIND_ADDRESS");
      if (!bound.isAnyLocalAddress()) {
        return bound;
      }
    }
    String launcherHost =
        System.getenv().getOrDefault("SSH_CONNECTION", "").replaceFirst(" .*", "");
    for (String host : Stream.concat(hosts.stream().limit(4), Stream.of(launcherHost)).toList()) {
      try {
        InetAddress own = Addresses.facing(InetAddress.getByName(host));
        if (!own.isLoopbackAddress() && !own.isAnyLocalAddress()) {
          return own;
        }
      } catch (IOException | UncheckedIOException _) {
        // The next may do.
      }
    }
    return InetAddress.getLoopbackAddress();
  }
}

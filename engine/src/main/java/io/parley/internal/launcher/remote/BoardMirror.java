package io.parley.internal.launcher.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.parley.internal.cluster.HostNode;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.host.HeartbeatMonitor;
import io.parley.internal.host.JobBoard;
import io.parley.internal.host.Site;
import io.parley.internal.launcher.process.LocalRanks;
import io.parley.internal.launcher.process.Ranks;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/**
 * An agent's part in giving all hosts one view of a job. It watches the ranks here, tells the
 * others what changes on their board and what they wait for, and takes in the same from them.
 */
final class BoardMirror {
  /**
   * The key of the first host's cluster node. A rank's entry has twice its number, and its stall
   * the next.
   */
  private static final int FIRST_NODE = -1;

  private static final Duration INTERVAL = Duration.ofMillis(10);
  private static final int ROUNDS_PER_STALLS = 10;

  /** A node costs seconds of processor time, which the ranks need more as they start. */
  private static final Duration NODE_DELAY = Duration.ofSeconds(2);

  private final Site site;
  private final Settings settings;
  private final JobBoard board;
  private final StallStore stalls;
  private final AgentProtocol launcher;
  private final Map<Integer, byte[]> told = new HashMap<>();
  private final CompletableFuture<InetSocketAddress> firstNode = new CompletableFuture<>();

  BoardMirror(Site site, Settings settings, LocalRanks ranks, AgentProtocol launcher) {
    this.site = site;
    this.settings = settings;
    this.board = ranks.board;
    this.stalls = StallStore.in(ranks.files.jobDirectory());
    this.launcher = launcher;
  }

  void start(Ranks.Listener listener) {
    Threads.daemon("parley-mirror", this::watchRanks);
    Threads.daemon(
        "parley-node",
        () -> {
          try {
            watchHosts();
          } catch (IOException | RuntimeException failure) {
            listener.lost("cannot start its cluster node: " + failure.getMessage());
          }
        });
  }

  void take(int key, byte[] bytes) throws IOException {
    if (key == FIRST_NODE) {
      String[] parts = new String(bytes, UTF_8).split(" ", 2);
      firstNode.complete(InetSocketAddress.createUnresolved(parts[0], Integer.parseInt(parts[1])));
    } else if (key % 2 == 0) {
      board.take(key / 2, bytes);
    } else {
      stalls.post(key / 2, bytes);
    }
  }

  private void watchRanks() {
    var monitor =
        new HeartbeatMonitor(board, HeartbeatMonitor.AGENT, site.ranksHere, settings.peerTimeout);
    for (long round = 0; ; round++) {
      monitor.watch(System.nanoTime());
      for (int rank : site.ranksHere) {
        if (!board.isAbsent(rank)) {
          tell(2 * rank, board.copyOf(rank, monitor.missesHeartbeatOf(rank)));
        }
        if (round % ROUNDS_PER_STALLS == 0) {
          tell(2 * rank + 1, stalls.read(rank));
        }
      }
      LockSupport.parkNanos(INTERVAL.toNanos());
    }
  }

  private void tell(int key, byte[] bytes) {
    if (!Arrays.equals(requireNonNullElse(told.put(key, bytes), new byte[0]), bytes)) {
      launcher.send(AgentProtocol.news(key, bytes));
    }
  }

  private void watchHosts() throws IOException {
    LockSupport.parkNanos(NODE_DELAY.toNanos());
    var node = new HostNode(site, settings);
    if (site.host == 0) {
      InetSocketAddress own = node.address();
      firstNode.complete(own);
      launcher.send(
          AgentProtocol.news(
              FIRST_NODE, (own.getHostString() + " " + own.getPort()).getBytes(UTF_8)));
    }
    node.watch(
        firstNode.join(),
        (host, cause) ->
            IntStream.range(0, site.size())
                .filter(rank -> site.hostOf(rank) == host)
                .forEach(rank -> board.declareUnreachable(rank, cause)));
  }
}

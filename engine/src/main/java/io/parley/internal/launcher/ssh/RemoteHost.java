package io.parley.internal.launcher.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.internal.launcher.process.Hostfile;
import io.parley.internal.launcher.process.Jvm;
import io.parley.internal.launcher.process.PauseWatch;
import io.parley.internal.launcher.process.RankExit;
import io.parley.internal.launcher.process.Ranks;
import io.parley.internal.launcher.process.StartupCache;
import io.parley.internal.launcher.program.ClassPath;
import io.parley.internal.launcher.rank.RankFailure;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Threads;
import io.parley.internal.wire.Header;
import java.io.BufferedInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.agrona.CloseHelper;

/** The launcher's end of one host's agent. Parley and the JDK must be at the same paths there. */
final class RemoteHost {
  static final Duration STOP_GRACE = Duration.ofSeconds(6);

  private static final int KEPT_ERROR_BYTES = 2000;

  final AgentProtocol wire;
  final Semaphore inputTaken = new Semaphore(0);
  private final Hostfile.Share share;
  private final Ranks.Listener listener;
  private final Ranks.Output out;
  private final Ranks.Output err;
  private final CompletableFuture<String> coordinator;
  private final PauseWatch.Listener onPause;

  /** The latest word on each rank's pause, until it has been sent to this host. */
  private final Map<Integer, Long> untoldPauses = new ConcurrentHashMap<>();

  private final Semaphore pauseNoted = new Semaphore(0);
  private final Process shell;
  private final Thread reader;

  /** What the remote shell and the agent itself print, which is shown only if they fail. */
  private final CompletableFuture<String> shellErrors;

  private final ReadTimeout silence;
  private int exits;
  private volatile boolean stopping;

  RemoteHost(
      Hostfile.Share share,
      Settings settings,
      Ranks.Listener listener,
      Ranks.Output out,
      Ranks.Output err,
      CompletableFuture<String> coordinator,
      PauseWatch.Listener onPause)
      throws IOException {
    this.share = share;
    this.listener = listener;
    this.out = out;
    this.err = err;
    this.coordinator = coordinator;
    this.onPause = onPause;
    this.shell = new ProcessBuilder(command(share.host(), settings.remoteShell)).start();
    this.wire = new AgentProtocol(shell.getOutputStream());
    this.shellErrors =
        CompletableFuture.supplyAsync(
            () -> tailOf(shell.getErrorStream()), Thread.ofPlatform().daemon()::start);
    this.silence =
        new ReadTimeout(
            settings.peerTimeout,
            () ->
                lose(
                    "was silent for "
                        + settings.peerTimeout.toMillis()
                        + " ms (parley.peer-timeout)"));
    this.reader = Threads.daemon("parley-host", this::read);
  }

  /** Never blocks, so that a lost host holds up no other. */
  void notePause(int rank, long node) {
    untoldPauses.put(rank, node);
    pauseNoted.release();
  }

  /** To be called once the agent has been told to start its ranks. */
  void startTellingPauses() {
    Threads.daemon("parley-pauses", this::tellPauses);
  }

  void askToStop() {
    stopping = true;
    // Closing waits for a write under way, which a lost host never takes.
    Thread.ofPlatform().daemon().start(() -> CloseHelper.quietClose(shell.getOutputStream()));
  }

  void awaitEnd(long deadlineNs) {
    shell
        .onExit()
        .completeOnTimeout(shell, deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS)
        .join();
    if (shell.isAlive()) {
      shell.descendants().forEach(ProcessHandle::destroy);
      shell.toHandle().destroyForcibly();
    } else {
      Threads.joinUninterruptibly(reader);
    }
  }

  private static List<String> command(String host, String remoteShell) {
    var agent = new ArrayList<>(Jvm.quietCommand());
    agent.add("-XX:TieredStopAtLevel=1");
    // It is there only if the hosts share a home directory.
    StartupCache.named().ifPresent(cache -> agent.add(cache.naming()));
    agent.addAll(List.of("-cp", ClassPath.ofParley().toString(), HostAgent.class.getName()));
    if (host.equals("localhost")) {
      return agent;
    }
    // Without a UTF-8 locale, the agent could not pass other than ASCII in the ranks' arguments.
    // LC_CTYPE would not do: it is ignored if ssh brings along a LANG that the host lacks.
    String line =
        agent.stream()
            .map(word -> "'" + word.replace("'", "'\\''") + "'")
            .collect(Collectors.joining(" ", "exec env LC_ALL=C.UTF-8 ", ""));
    return List.of("sh", "-c", "exec " + remoteShell + " \"$@\"", "parley", host, line);
  }

  private void tellPauses() {
    while (!stopping) {
      pauseNoted.acquireUninterruptibly();
      for (int rank : List.copyOf(untoldPauses.keySet())) {
        wire.sendPause(rank, requireNonNull(untoldPauses.remove(rank)));
      }
    }
  }

  private void read() {
    try (var in = new DataInputStream(new BufferedInputStream(shell.getInputStream()))) {
      awaitGreeting(in);
      for (int kind; (kind = silence.awaitMessage(in)) >= 0; ) {
        take(kind, in);
      }
    } catch (EOFException _) {
      // Reported below, with what the shell said.
    } catch (IOException failure) {
      lose("cannot be understood: " + failure.getMessage());
    }
    if (exits < share.ranks().size()) {
      String said = shellErrors.completeOnTimeout("", 2, TimeUnit.SECONDS).join();
      lose(
          "was lost, or could not be started by parley.remote-shell"
              + (said.isEmpty() ? "" : ":\n" + said));
    }
  }

  private static void awaitGreeting(DataInputStream in) throws IOException {
    var line = new StringBuilder();
    for (char next;
        (next = (char) in.readUnsignedByte()) != '\n'
            || !line.toString().matches(AgentProtocol.GREETING + "\\d{1,9}"); ) {
      line.setLength(
          next == '\n' || line.length() > KEPT_ERROR_BYTES ? 0 : line.append(next).length());
    }
    int version = Integer.parseInt(line.substring(AgentProtocol.GREETING.length()));
    if (version != Header.WIRE_VERSION) {
      throw new IOException("it " + Header.contrastVersion(version));
    }
  }

  private void take(int kind, DataInput in) throws IOException {
    switch (kind) {
      case AgentProtocol.HEARTBEAT -> {}
      case AgentProtocol.PAUSE -> onPause.paused(in.readInt(), in.readLong());
      case AgentProtocol.INPUT_TAKEN -> inputTaken.release();
      case AgentProtocol.COORDINATOR -> coordinator.complete(AgentProtocol.readText(in));
      case AgentProtocol.OUTPUT, AgentProtocol.ERROR_OUTPUT -> {
        int rank = in.readInt();
        byte[] bytes = AgentProtocol.readBytes(in);
        (kind == AgentProtocol.OUTPUT ? out : err).write(rank, bytes, bytes.length);
      }
      case AgentProtocol.EXITED -> {
        exits++;
        listener.exited(
            new RankExit(
                in.readInt(), in.readInt(), RankFailure.decode(AgentProtocol.readText(in))));
      }
      default -> throw new IOException("something else has written to the remote shell's stream");
    }
  }

  private void lose(String how) {
    if (!stopping) {
      listener.lost("host " + share.host() + ", with ranks " + share.ranks() + ", " + how);
    }
  }

  private static String tailOf(InputStream stream) {
    String tail = "";
    var piece = new byte[KEPT_ERROR_BYTES];
    try (stream) {
      for (int read; (read = stream.read(piece)) >= 0; ) {
        tail += new String(piece, 0, read, UTF_8);
        tail = tail.substring(Math.max(0, tail.length() - KEPT_ERROR_BYTES));
      }
    } catch (IOException _) {
      // The JDK closed the pipe when the shell ended.
    }
    return tail.strip();
  }
}

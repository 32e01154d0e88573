package io.parley.internal.launcher.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.parley.internal.launcher.process.Hostfile;
import io.parley.internal.launcher.process.RankExit;
import io.parley.internal.launcher.process.Ranks;
import io.parley.internal.launcher.rank.RankFailure;
import io.parley.internal.settings.Settings;
import io.parley.internal.util.Encoding;
import io.parley.internal.util.Threads;
import io.parley.internal.wire.Header;
import java.io.BufferedInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;

/** The launcher's end of one host's agent. */
final class RemoteHost {
  static final Duration STOP_GRACE = Duration.ofSeconds(6);
  private static final int KEPT_ERROR_BYTES = 2000;
  private static final int INPUT_PIECE_BYTES = 64 * 1024;

  private final AgentProtocol wire;
  private final Hostfile.Share share;
  private final RemoteRanks job;
  private final Ranks.Listener listener;

  /** The latest message under each key, until it has been sent. */
  private final Map<Object, Encoding> untold = new ConcurrentHashMap<>();

  private final Semaphore noted = new Semaphore(0);
  private final Process shell;
  private final Thread reader;

  /** What the remote shell and the agent itself print, which is shown only if they fail. */
  private final CompletableFuture<String> shellErrors;

  private final ReadTimeout silence;
  private int exits;
  private volatile boolean stopping;

  RemoteHost(Hostfile.Share share, RemoteRanks job, Ranks.Listener listener) throws IOException {
    Settings settings = job.launch.settings();
    this.share = share;
    this.job = job;
    this.listener = listener;
    this.shell =
        (job.hosts.bySlurm()
                ? AgentCommand.bySlurm(share.host())
                : AgentCommand.byRemoteShell(share, settings.remoteShell))
            .start();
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
  void tell(Object key, Encoding message) {
    untold.put(key, message);
    noted.release();
  }

  /** Gives the agent its order, starts its ranks, and from then on passes on what it is told. */
  void start(Encoding order) {
    Threads.daemon(
        "parley-orders",
        () -> {
          wire.send(order);
          wire.startHeartbeat();
          String address = job.firstAddress.join();
          wire.send(AgentProtocol.START, out -> AgentProtocol.writeText(out, address));
          while (!stopping) {
            noted.acquireUninterruptibly();
            List.copyOf(untold.keySet())
                .forEach(key -> wire.send(requireNonNull(untold.remove(key))));
          }
        });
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

  /** A piece at a time, so that input which rank 0 does not read cannot hold up the heartbeat. */
  private void passInput() {
    var piece = new byte[INPUT_PIECE_BYTES];
    int read;
    try {
      read = Math.max(0, System.in.read(piece));
    } catch (IOException _) {
      read = 0;
    }
    int length = read;
    wire.send(AgentProtocol.INPUT, out -> AgentProtocol.writeBytes(out, piece, length));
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
          "was lost, or could not be started by "
              + (job.hosts.bySlurm() ? "srun" : "parley.remote-shell")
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
      case AgentProtocol.NEWS -> job.spread(this, in.readInt(), AgentProtocol.readBytes(in));
      case AgentProtocol.INPUT_WANTED -> Threads.daemon("parley-input", this::passInput);
      case AgentProtocol.ADDRESS -> job.firstAddress.complete(AgentProtocol.readText(in));
      case AgentProtocol.OUTPUT, AgentProtocol.ERROR_OUTPUT -> {
        int rank = in.readInt();
        byte[] bytes = AgentProtocol.readBytes(in);
        (kind == AgentProtocol.OUTPUT ? job.out : job.err).write(rank, bytes, bytes.length);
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

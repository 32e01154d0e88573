package io.parley.internal.launcher;

import io.parley.internal.host.Site;
import io.parley.internal.launcher.output.Console;
import io.parley.internal.launcher.process.JobSpec;
import io.parley.internal.launcher.process.Launch;
import io.parley.internal.launcher.process.LocalRanks;
import io.parley.internal.launcher.process.RankExit;
import io.parley.internal.launcher.process.Ranks;
import io.parley.internal.launcher.process.Signals;
import io.parley.internal.launcher.program.LaunchException;
import io.parley.internal.launcher.remote.RemoteRanks;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Runs the ranks of one job, and decides how it ended. Other threads only post events; one thread
 * starts, stops and cleans up, so every ending takes the same way out.
 */
public final class Job implements Ranks.Listener {
  /**
   * A rank that throws closes its communicator before it exits, so ranks that fail for the loss of
   * it may exit first. After such an exit, this is how long the cause has to show itself.
   */
  private static final Duration CAUSE_GRACE = Duration.ofSeconds(3);

  /** A signal may reach the ranks too. This is how long ours may trail the first rank's exit. */
  private static final Duration SIGNAL_GRACE = Duration.ofMillis(200);

  /** How long a signalled launcher may take to stop its ranks and pass on their output. */
  private static final Duration SHUTDOWN_LIMIT = Duration.ofSeconds(10);

  private sealed interface Event {}

  private record Exited(RankExit exit) implements Event {}

  /** An ending with a message: a reason to stop that is no rank's exit, or the final verdict. */
  private record Abort(String message, int status) implements Event {}

  /** The JVM is already exiting by then, with the status of the signal rather than this one. */
  private static final Abort INTERRUPTED = new Abort("interrupted; stopped all ranks", 130);

  /** SIGTERM, after which the ranks have time to save their work. */
  private static final Abort TERMINATED = new Abort(INTERRUPTED.message(), 143);

  private final JobSpec spec;
  private final Set<Integer> running = new ConcurrentSkipListSet<>();
  private volatile boolean terminated;
  private final BlockingQueue<Event> events = new LinkedBlockingQueue<>();
  private final CountDownLatch finished = new CountDownLatch(1);
  private final Console err;
  private final Console out;

  private Job(JobSpec spec) {
    this.spec = spec;
    IntStream.range(0, spec.ranks()).forEach(running::add);
    this.err = console(FileDescriptor.err, "standard error");
    this.out = console(FileDescriptor.out, "standard output");
  }

  /** Returns the launcher's exit status: 0 if every rank's was, else that of the rank to blame. */
  public static int run(Launch launch) throws LaunchException, IOException, InterruptedException {
    JobSpec spec = launch.spec();
    var job = new Job(spec);
    Runtime.getRuntime().addShutdownHook(new Thread(job::interrupt));
    try (TraceFile trace = spec.trace().isPresent() ? new TraceFile(spec.trace().get()) : null) {
      return job.report(job.execute(trace == null ? launch : launch.withOption(trace.jvmOption())));
    } finally {
      job.finished.countDown();
    }
  }

  @Override
  public void exited(RankExit exit) {
    running.remove(exit.rank());
    events.add(exit.aborted() ? new Abort(exit.describe(), exit.status()) : new Exited(exit));
  }

  @Override
  public void lost(String why) {
    events.add(new Abort(why, 1));
  }

  private Optional<Abort> execute(Launch launch) throws IOException, InterruptedException {
    try (Ranks ranks =
        spec.hosts().isPresent()
            ? new RemoteRanks(launch, spec.hosts().get(), out, err)
            : new LocalRanks(launch, Site.alone(spec.ranks()), false, out, err)) {
      ranks.start(this);
      Signals.handle("USR1", () -> ranks.signal("USR1"));
      Signals.handle(
          "TERM",
          () -> {
            terminated = true;
            events.add(TERMINATED);
          });
      Optional<Abort> verdict = spec.keepGoing() ? outlast() : supervise();
      if (!terminated && verdict.isPresent() && verdict.get().status() == TERMINATED.status()) {
        Thread.sleep(SIGNAL_GRACE);
      }
      return terminated ? Optional.of(letRanksStop(ranks, launch.settings().stopTimeout)) : verdict;
    }
  }

  /** Gives the ranks' shutdown hooks their time, unless something else ends the job meanwhile. */
  private Abort letRanksStop(Ranks ranks, Duration limit) throws InterruptedException {
    ranks.signal("TERM");
    for (long deadlineNs = System.nanoTime() + limit.toNanos(); !running.isEmpty(); ) {
      Event event = events.poll(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (event == null) {
        return new Abort(
            "interrupted; killed ranks %s, which had not stopped after %s ms (parley.stop-timeout)"
                .formatted(running, limit.toMillis()),
            TERMINATED.status());
      } else if (event instanceof Abort abort && !abort.equals(TERMINATED)) {
        return abort;
      }
    }
    return TERMINATED;
  }

  /** Waits until all ranks have ended well, or it is clear why the job failed. */
  private Optional<Abort> supervise() throws InterruptedException {
    Optional<Abort> firstEffect = Optional.empty();
    long deadlineNs = 0;
    for (int left = spec.ranks(); left > 0; left--) {
      Event event =
          firstEffect.isEmpty()
              ? events.take()
              : events.poll(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
      switch (event) {
        case null -> {
          return firstEffect;
        }
        case Abort abort -> {
          return Optional.of(abort);
        }
        case Exited(RankExit exit) -> {
          int status = exit.status();
          if (exit.failed() && !exit.lostPeer()) {
            return Optional.of(new Abort(exit.describe(), status));
          }
          if (exit.failed() && firstEffect.isEmpty()) {
            firstEffect = Optional.of(new Abort(exit.describe(), status));
            deadlineNs = System.nanoTime() + CAUSE_GRACE.toNanos();
          }
        }
      }
    }
    return firstEffect;
  }

  /** Waits for every rank, and names each that fails as it does. */
  private Optional<Abort> outlast() throws InterruptedException {
    var failed = new ArrayList<RankExit>();
    for (int left = spec.ranks(); left > 0; left--) {
      switch (events.take()) {
        case Abort abort -> {
          return Optional.of(abort);
        }
        case Exited(RankExit exit) -> {
          if (exit.neverStarted()) {
            return Optional.of(new Abort(exit.describe(), exit.status()));
          } else if (exit.failed()) {
            failed.add(exit);
            err.finishLine();
            System.err.println("parley: " + exit.describe());
          }
        }
      }
    }
    String ranks =
        failed.stream().map(exit -> "rank " + exit.rank()).collect(Collectors.joining(", "));
    return failed.stream()
        .min(Comparator.comparing(RankExit::lostPeer))
        .map(
            first ->
                new Abort("the job has ended, and these had failed: " + ranks, first.status()));
  }

  /** Speaks after the ranks' last output, so that the cause is the last thing on the screen. */
  private int report(Optional<Abort> verdict) throws InterruptedException {
    if (verdict.isPresent() && verdict.get().status() == INTERRUPTED.status()) {
      Thread.sleep(SIGNAL_GRACE);
    }
    Optional<Abort> ending =
        events.contains(INTERRUPTED) ? Optional.of(INTERRUPTED) : verdict.or(this::lateAbort);
    if (ending.isEmpty()) {
      return 0;
    }
    err.finishLine();
    System.err.println("parley: " + ending.get().message());
    return ending.get().status();
  }

  /** Output may turn out to be unwritable only after the last rank has ended. */
  private Optional<Abort> lateAbort() {
    return events.stream().filter(Abort.class::isInstance).map(Abort.class::cast).findFirst();
  }

  /** Runs as a shutdown hook, and holds the JVM open until the job is cleaned up. */
  private void interrupt() {
    events.add(INTERRUPTED);
    try {
      finished.await(SHUTDOWN_LIMIT.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
  }

  private Console console(FileDescriptor stream, String name) {
    return new Console(
        new FileOutputStream(stream),
        spec.tagOutput() && !spec.threads(), // Threads tag their own lines.
        cause -> events.add(new Abort("cannot write to " + name + ": " + cause.getMessage(), 1)));
  }
}

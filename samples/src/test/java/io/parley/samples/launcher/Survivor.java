package io.parley.samples.launcher;

import static io.parley.samples.launcher.Traffic.require;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.PeerFailedException;
import io.parley.Request;
import io.parley.RevokedException;
import io.parley.Window;
import io.parley.samples.launcher.Traffic.Pending;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps up {@link Traffic} until a rank is killed, shrinks, and begins again until it is alone.
 * When ready for a round, it prints its pid, the time by which the last death had ended all
 * requests that needed the dead rank, and the job's directory.
 *
 * <p>Its argument is how many steps it takes before it is first ready. With none, a kill may come
 * while the links are being made.
 */
final class Survivor {
  private static final int UNUSED_TAG = 99;

  private final Communicator world;
  private final Traffic traffic;

  /** Begins with a receive from each rank that only its death can end. */
  private final List<Pending> pending = new ArrayList<>();

  private Window window;

  private Survivor(Communicator world, Traffic traffic) {
    this.world = world;
    this.traffic = traffic;
  }

  static void main(String[] args) {
    try (Communicator first = Parley.init();
        var traffic = new Traffic(first)) {
      for (int step = 0; step < Integer.parseInt(args[0]); step++) {
        try (Window window = traffic.expose(first)) {
          traffic.step(first, window, step);
        }
      }
      Communicator world = first;
      long endedMs = 0;
      while (world.size() > 1) {
        report(endedMs);
        endedMs = new Survivor(world, traffic).playRound();
        Communicator fewer = world.shrink();
        require(fewer.size() == world.size() - 1, world + " shrank to " + fewer);
        if (world != first) {
          world.close();
        }
        world = fewer;
        requireNone(world, "requests.open", "registrations.open", "transfers.open");
      }
      requireNone(world, "bytes.unexpected");
      report(endedMs);
    }
  }

  private long playRound() {
    int dead = talkUntilDeath();
    // Nobody has revoked yet, so the death alone must end these.
    pending.stream()
        .filter(one -> one.peer() == dead || one.peer() == Traffic.EVERYONE)
        .forEach(one -> finishOrBlame(one::finish, dead));
    long endedMs = System.currentTimeMillis();
    require(world.agree(1) == 1, "the survivors disagree");
    require(world.failedRanks().equals(Set.of(dead)), "failed: " + world.failedRanks());

    world.revoke();
    for (Pending one : pending) {
      try {
        finishOrBlame(one::finish, dead);
      } catch (RevokedException _) {
        // Its peer had stopped at an earlier step.
      }
    }
    if (window != null) {
      finishOrBlame(window::close, dead);
    }
    return endedMs;
  }

  private int talkUntilDeath() {
    for (int peer = 0; peer < world.size(); peer++) {
      Request alarm = world.ireceive(Buffer.empty(), peer, UNUSED_TAG);
      pending.add(new Pending(alarm, peer, _ -> require(false, "a message that nobody sent")));
    }
    try {
      window = traffic.expose(world);
      for (int step = 0; ; step++) {
        pending.addAll(traffic.start(world, step));
        traffic.access(world, window, step);
        while (pending.size() > world.size()) {
          int ended = Request.awaitAny(pending.stream().map(Pending::request).toList());
          pending.remove(ended).finish();
        }
      }
    } catch (PeerFailedException death) {
      return death.rank();
    }
  }

  private static void finishOrBlame(Runnable finish, int dead) {
    try {
      finish.run();
    } catch (PeerFailedException death) {
      require(death.rank() == dead, "rank " + dead + " died, but " + death.getMessage());
    }
  }

  private static void requireNone(Communicator world, String... levels) {
    Map<String, Long> counters = world.counters();
    for (String level : levels) {
      require(counters.get(level) == 0, "left over: " + counters);
    }
  }

  private static void report(long endedMs) {
    System.out.println(
        ProcessHandle.current().pid()
            + " "
            + endedMs
            + " "
            + System.getProperty("parley.job-directory"));
  }
}

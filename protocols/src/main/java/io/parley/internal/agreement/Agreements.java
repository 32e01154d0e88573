package io.parley.internal.agreement;

import static java.util.Objects.requireNonNull;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.link.Departure;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Survey;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One group's agreements. They are numbered apart from its collectives and ignore revoking, so they
 * work when the survivors have stopped at different calls.
 */
public final class Agreements implements Contexts.Owner, Survey.Listening {
  /** A set of ranks must fit in one notice. */
  public static final int MAX_RANKS = 8000;

  final Messenger messenger;
  final Group group;
  private final Map<Integer, Agreement<?>> running = new LinkedHashMap<>();

  /** By number, then by rank. */
  private final Map<Integer, Map<Integer, Report>> reports = new HashMap<>();

  private int started;
  private boolean closed;
  private @Nullable Failure stopped;

  public Agreements(Messenger messenger, Group group) {
    this.messenger = messenger;
    this.group = group;
    this.stopped = group.ownEviction();
    messenger.contexts.open(group.agreementContext(), this);
  }

  /** Not yet started, like the next. */
  public Agreement<?> agree(int flags) {
    return new Agreement<>(this, "agree", flags, null);
  }

  /** {@code founder} runs under the lock, before peers' traffic would be refused. */
  public <T> Agreement<T> shrink(Function<Group, T> founder) {
    return new Agreement<>(this, "shrink", -1, founder);
  }

  /** Those that are running go on. */
  public void close() {
    closed = true;
    if (running.isEmpty()) {
      messenger.contexts.close(group.agreementContext());
    }
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    int number = notice.getInt();
    Report report = Report.decode(notice);
    if (group.rankOf(peer) < 0) {
      throw new MalformedFrameException("a notice that no member of a group would send");
    }
    if (number - started >= 0 || running.containsKey(number)) {
      reportsOn(number).put(group.rankOf(peer), report);
      advanceAll();
    }
  }

  @Override
  public void onDeparture(Departure departure) {
    advanceAll();
  }

  @Override
  public void onClose(Failure why) {
    stopped = stopped == null ? why : stopped;
    advanceAll();
  }

  @Override
  public IntStream awaitedPeers() {
    return IntStream.range(0, running.isEmpty() ? 0 : group.size()).map(group::peerOf);
  }

  int enrol(Agreement<?> agreement) {
    running.put(started, agreement);
    return started++;
  }

  void advanceAll() {
    if (running.isEmpty()) {
      return;
    }
    var gone = new BitSet();
    messenger
        .peers
        .verdictsOn(group)
        .forEach(departure -> gone.set(group.rankOf(departure.peer())));
    gone.clear(group.rank());
    for (int number : List.copyOf(running.keySet())) {
      Agreement<?> agreement = requireNonNull(running.get(number));
      if (stopped != null) {
        agreement.finish(stopped);
      }
      if (stopped != null || agreement.advance(reportsOn(number), gone)) {
        running.remove(number);
        reports.remove(number);
      }
    }
    if (closed) {
      close();
    }
  }

  void tell(int rank, int number, Report report) {
    messenger.contexts.notify(group.peerOf(rank), group.agreementContext(), report.encode(number));
  }

  private Map<Integer, Report> reportsOn(int number) {
    return reports.computeIfAbsent(number, _ -> new TreeMap<>());
  }
}

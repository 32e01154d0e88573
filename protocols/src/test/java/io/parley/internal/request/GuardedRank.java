package io.parley.internal.request;

import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.OneSided;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;

/** A real messenger whose buffers lie among guard bytes, and whose frames the test carries. */
final class GuardedRank implements Transport {
  private static final byte GUARD = 0x5a;
  private static final int MARGIN = 64;
  private static final int BLOCK = 8;

  final Queue<MemorySegment> incoming = new ArrayDeque<>();
  final Queue<MemorySegment> outgoing = new ArrayDeque<>();
  final Messenger messenger;
  final List<Operation> requests = new ArrayList<>();
  private final List<Runnable> bufferChecks = new ArrayList<>();
  private final Group world;
  private final int peer;

  GuardedRank(int rank, Tuning tuning, CheckingMemory memory, ManualActors actors) {
    world = Group.world(rank, 2);
    peer = 1 - rank;
    var limits =
        new OneSided.Limits(/* tokens= */ 2, /* stagingBytes= */ 1024, /* minSegmentBytes= */ 256);
    var oneSided = new OneSided(List.of(memory), limits, (_, _) -> {});
    messenger =
        new Messenger(
            tuning,
            this,
            oneSided,
            actors.spawnRoot(),
            new Attendance(rank == 0),
            new Observer() {});
    messenger.peers.arrived(peer);
  }

  void send(int bytes, int tag, boolean synchronous) {
    byte[] data = Pair.pattern(bytes, tag);
    start(new Send(messenger, world, Layout.of(data), ElementType.BYTE, peer, tag, synchronous));
    bufferChecks.add(
        () -> check(Arrays.equals(data, Pair.pattern(bytes, tag)), "a send's buffer was written"));
  }

  void receive(int bytes, int tag, boolean scattered) {
    byte[] memory = guards(2 * bytes + 2 * MARGIN);
    Layout into =
        scattered
            ? Layout.of(memory).strided(MARGIN, bytes / BLOCK, BLOCK, 2 * BLOCK)
            : Layout.of(memory).slice(MARGIN, bytes);
    var receive = new Receive(messenger, world, into, ElementType.BYTE, peer, tag);
    // Wiped when it ends, so that a later write shows as well as one beside the layout.
    receive.listen(
        _ -> {
          if (receive.hasEnded()) {
            Layout.of(guards((int) into.bytes())).copyTo(into);
          }
        });
    start(receive);
    bufferChecks.add(
        () ->
            check(
                Arrays.equals(memory, guards(memory.length)),
                "a receive wrote outside its layout, or after its end"));
  }

  void checkAlive() {
    if (messenger.supervisor.crashCause() != null) {
      throw new AssertionError(
          "the engine crashed: " + messenger.supervisor.crashCause(),
          messenger.supervisor.crashCause());
    }
  }

  /** For a messenger that was terminated, and has come to rest. */
  void checkAllReturned() {
    for (Operation request : requests) {
      check(request.hasEnded(), "a request never ended");
    }
    for (String counter : List.of("requests.open", "registrations.open", "transfers.open")) {
      check(new Survey(messenger).counters().get(counter) == 0, counter + " is not back at zero");
    }
    bufferChecks.forEach(Runnable::run);
  }

  @Override
  public Link connect(int to) {
    return new ScriptedLink(incoming, outgoing);
  }

  @Override
  public Departure departureOf(int other) {
    return null;
  }

  @Override
  public void service(long nowNs, Listener listener) {}

  @Override
  public void abort(String cause) {}

  @Override
  public void close() {}

  private void start(Operation request) {
    requests.add(request);
    request.start();
  }

  private static byte[] guards(int bytes) {
    var array = new byte[bytes];
    Arrays.fill(array, GUARD);
    return array;
  }

  private static void check(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }
}

package io.parley.internal.remote;

import io.parley.internal.layout.Cursor;
import io.parley.internal.layout.Layout;
import io.parley.internal.wire.Backend;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An endpoint's remote memory back ends, best first, and the budget that they share. */
public final class OneSided implements AutoCloseable {
  /**
   * What bounds one-sided transfers.
   *
   * @param tokens transfers in flight
   * @param stagingBytes the size of each token's staging buffer
   * @param minSegmentBytes a layout whose segments average less is not worth registering
   */
  public record Limits(int tokens, long stagingBytes, long minSegmentBytes) {}

  private static final long TIDY_INTERVAL_NS = 100_000_000;

  final Limits limits;
  final Tokens tokens;
  final BiConsumer<Backend, RemoteMemoryException> problems;
  int openRegistrations;
  long endedTransfers;
  private final List<RemoteMemory> memories;
  private long tidiedNs;
  private boolean takesPuts = true;

  /** {@code problems} is told of failures that cost only speed. */
  public OneSided(
      List<RemoteMemory> memories,
      Limits limits,
      BiConsumer<Backend, RemoteMemoryException> problems) {
    this.memories = List.copyOf(memories);
    this.limits = limits;
    this.tokens = new Tokens(limits.tokens);
    this.problems = problems;
  }

  /** From now on no memory is opened to peers' writes. */
  public void refusePuts() {
    takesPuts = false;
  }

  public byte[] addresses() {
    return Routes.encodeAddresses(memories);
  }

  /** The best back end by which this peer might access the layout, or null. */
  public @Nullable RemoteMemory choose(Layout layout, Access access, Routes routes) {
    for (RemoteMemory memory : memories) {
      if (accepts(memory, layout, access) && routes.mayReach(memory.backend())) {
        return memory;
      }
    }
    return null;
  }

  /** Whether the back end can register every segment of the layout, and it is worth it. */
  public boolean accepts(RemoteMemory memory, Layout layout, Access access) {
    long estimate = layout.segments();
    if (estimate == 0
        || (access == Access.WRITE && !takesPuts)
        || (estimate > 1 && layout.bytes() / estimate < limits.minSegmentBytes)) {
      return false;
    }
    long allowed = access == Access.LOCAL ? Integer.MAX_VALUE : RemoteSegments.MAX_SEGMENTS;
    for (var run = new Cursor(layout, 0); run.hasRemaining(); run.advance(run.length())) {
      if (--allowed < 0 || !memory.accepts(run.memory(), access)) {
        return false;
      }
    }
    return true;
  }

  /** Registers a layout that the back end accepts. Null if that failed; nothing is then held. */
  public @Nullable RegisteredLayout register(RemoteMemory memory, Layout layout, Access access) {
    var segments = new ArrayList<MemorySegment>((int) layout.segments());
    for (var run = new Cursor(layout, 0); run.hasRemaining(); run.advance(run.length())) {
      segments.add(run.segment());
    }
    return RegisteredLayout.register(this, memory, segments, access);
  }

  /**
   * Starts a walk, in place if the local layout can be registered and through staging otherwise.
   *
   * @param onEnd is given the problem, or null for success, during a later poll or stop
   * @return null if registration failed, and the bytes must be streamed
   */
  public @Nullable Walk start(Walk.Plan plan, Consumer<@Nullable String> onEnd) {
    RemoteMemory memory = plan.route().memory();
    RegisteredLayout registered = null;
    if (accepts(memory, plan.local(), Access.LOCAL)) {
      registered = register(memory, plan.local(), Access.LOCAL);
      if (registered == null) {
        return null;
      }
    }
    var walk = new Walk(this, plan, registered, onEnd);
    tokens.park(walk);
    return walk;
  }

  /** Returns whether a transfer ended. */
  public boolean poll() {
    if (openRegistrations == 0 && tokens.isIdle()) {
      return false;
    }
    long before = endedTransfers;
    tokens.resume();
    for (int i = 0; i < memories.size(); i++) {
      memories.get(i).poll();
    }
    return endedTransfers != before;
  }

  public void service(long nowNs) {
    if (Math.abs(nowNs - tidiedNs) >= TIDY_INTERVAL_NS) {
      tidiedNs = nowNs;
      memories.forEach(RemoteMemory::tidy);
    }
  }

  /** Whether there is work that no frame will announce, so that someone must keep polling. */
  public boolean needsPolling() {
    return !tokens.isIdle() || (openRegistrations > 0 && memoryOf(Backend.LIBFABRIC) != null);
  }

  public int openRegistrations() {
    return openRegistrations;
  }

  public int tokensInUse() {
    return tokens.inUse();
  }

  @Override
  public void close() {
    tokens.releaseStaging(problems);
    memories.forEach(RemoteMemory::close);
  }

  @Nullable RemoteMemory memoryOf(Backend backend) {
    for (RemoteMemory memory : memories) {
      if (memory.backend() == backend) {
        return memory;
      }
    }
    return null;
  }
}

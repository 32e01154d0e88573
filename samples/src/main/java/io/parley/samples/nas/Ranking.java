package io.parley.samples.nas;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.samples.sparse.Partition;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Ranks keys that are spread over the ranks. Each rank groups its keys by bucket; the buckets are
 * dealt so that each rank gets about as many keys; an all-to-all moves them; each counts its own.
 */
final class Ranking implements AutoCloseable {
  /** The JIT finishes a loop that is entered often much sooner than one entered once a pass. */
  private static final int BATCH_KEYS = 16 * 1024;

  private final Communicator world;
  private final Stopwatch stopwatch;
  private final int buckets;

  /** A key's bucket is the key shifted by this. */
  private final int shift;

  private final Arena arena;

  /** What is sent. Ranks on this host copy their shares straight out of it. */
  private final MemorySegment grouped;

  /** For each value that this rank was dealt, and the next: how many keys are below it. */
  private final int[] below;

  private int[] received = new int[0];
  private int receivedCount;
  private int firstValue;
  private int endValue;

  /** For so many own keys, all below the bound. It and the buckets are powers of two. */
  Ranking(Communicator world, Stopwatch stopwatch, int keys, int bound, int buckets) {
    this.world = world;
    this.stopwatch = stopwatch;
    this.buckets = buckets;
    this.shift = Integer.numberOfTrailingZeros(bound / buckets);
    this.arena = world.newArena();
    this.grouped = arena.allocate(JAVA_INT, keys);
    this.below = new int[bound + 1];
  }

  /** A collective. */
  void rank(int[] keys) {
    var starts = new int[buckets + 1];
    count(keys, keys.length, shift, starts);
    accumulate(starts, 0, buckets);
    group(keys, shift, starts.clone(), grouped);

    var startsOverall = new int[buckets + 1];
    stopwatch.communicate(
        () -> world.allReduce(Buffer.of(starts), Buffer.of(startsOverall), Op.SUM));
    var dealt = Partition.byWeight(startsOverall, world.size());
    exchange(dealt.through(starts));

    int firstBucket = dealt.first(world.rank());
    firstValue = firstBucket << shift;
    endValue = (firstBucket + dealt.count(world.rank())) << shift;
    Arrays.fill(below, firstValue, endValue + 1, 0);
    below[firstValue] = startsOverall[firstBucket];
    count(received, receivedCount, 0, below);
    accumulate(below, firstValue, endValue);
  }

  /** How many keys are strictly below the value. Only one rank knows, and the others say 0. */
  int keysBelow(int value) {
    return value >= firstValue && value < endValue ? below[value] : 0;
  }

  /** The keys that this rank was dealt, each in the place that the ranking gives it. */
  int[] placeKeys() {
    var placed = new int[receivedCount];
    int[] next = below.clone();
    for (int i = 0; i < receivedCount; i++) {
      placed[next[received[i]]++ - below[firstValue]] = received[i];
    }
    return placed;
  }

  @Override
  public void close() {
    arena.close();
  }

  private void exchange(Partition outgoing) {
    var counts = new int[world.size()];
    stopwatch.communicate(() -> world.allToAll(Buffer.of(outgoing.counts()), Buffer.of(counts)));
    var incoming = Partition.ofCounts(counts);
    receivedCount = incoming.total();
    if (received.length < receivedCount) {
      received = new int[receivedCount + receivedCount / 16];
    }
    stopwatch.communicate(
        () ->
            world.allToAll(
                outgoing.cut(Buffer.of(grouped, JAVA_INT)), incoming.cut(Buffer.of(received))));
  }

  /** Counts each key one place after its own, ready for {@link #accumulate}. */
  private static void count(int[] keys, int length, int shift, int[] counts) {
    for (int from = 0; from < length; from += BATCH_KEYS) {
      countBatch(keys, from, Math.min(length, from + BATCH_KEYS), shift, counts);
    }
  }

  private static void countBatch(int[] keys, int from, int to, int shift, int[] counts) {
    for (int i = from; i < to; i++) {
      counts[(keys[i] >> shift) + 1]++;
    }
  }

  private static void accumulate(int[] counts, int from, int to) {
    for (int i = from; i < to; i++) {
      counts[i + 1] += counts[i];
    }
  }

  private static void group(int[] keys, int shift, int[] next, MemorySegment into) {
    for (int from = 0; from < keys.length; from += BATCH_KEYS) {
      groupBatch(keys, from, Math.min(keys.length, from + BATCH_KEYS), shift, next, into);
    }
  }

  private static void groupBatch(
      int[] keys, int from, int to, int shift, int[] next, MemorySegment into) {
    for (int i = from; i < to; i++) {
      into.setAtIndex(JAVA_INT, next[keys[i] >> shift]++, keys[i]);
    }
  }
}

package io.parley.samples.launcher;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Request;
import io.parley.Status;
import io.parley.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * One rank's share of mixed traffic, in steps: messages of every protocol between heap, native and
 * shared memory, collectives, and a window's gets and puts. Whatever succeeds is checked.
 */
final class Traffic implements AutoCloseable {
  /** As the peer of a collective. */
  static final int EVERYONE = -1;

  private static final int LARGEST = 256 << 10;
  private static final int MESSAGES = 2;
  private static final int KINDS = 3;

  /** Every payload is a piece of this, so both sides know it. */
  private static final MemorySegment NOISE = noise();

  /** A request, and what must hold if it succeeds. */
  record Pending(Request request, int peer, Consumer<Status> check) {
    void finish() {
      check.accept(request.await());
    }
  }

  /** What both sides of a transfer draw alike. */
  private record Piece(int offset, int bytes, int sourceKind, int targetKind) {
    static Piece draw(Object... key) {
      var random = new SplittableRandom(Objects.hash(key));
      int bytes = 1 + random.nextInt(LARGEST >> (4 * random.nextInt(3)));
      return new Piece(
          random.nextInt(LARGEST), bytes, random.nextInt(KINDS), random.nextInt(KINDS));
    }

    MemorySegment of(MemorySegment noise) {
      return noise.asSlice(offset, bytes);
    }

    void check(MemorySegment received) {
      long wrong = received.mismatch(of(NOISE));
      require(wrong < 0, "byte " + wrong + " is wrong in " + this);
    }
  }

  private final Arena plain = Arena.ofShared();
  private final Arena shared;
  private final List<MemorySegment> sources;
  private final List<MemorySegment> targets;
  private final List<MemorySegment> windows;

  /** Good for any communicator that is no larger than this one. */
  Traffic(Communicator world) {
    shared = world.newArena();
    sources = ofEachKind(NOISE.byteSize());
    sources.forEach(source -> source.copyFrom(NOISE));
    targets = ofEachKind(((long) world.size() * MESSAGES + 2) * LARGEST);
    windows = ofEachKind((long) world.size() * LARGEST);
  }

  static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new AssertionError(otherwise);
    }
  }

  Window expose(Communicator world) {
    return world.expose(Buffer.of(windows.get((world.rank() + world.size()) % KINDS)));
  }

  /** A whole step, for ranks that expect no failure. */
  void step(Communicator world, Window window, int step) {
    List<Pending> started = start(world, step);
    access(world, window, step);
    started.forEach(Pending::finish);
  }

  /** The requests must end before the next step starts. */
  List<Pending> start(Communicator world, int step) {
    var started = new ArrayList<Pending>();
    for (int peer = 0; peer < world.size(); peer++) {
      for (int tag = 0; tag < MESSAGES && peer != world.rank(); tag++) {
        Piece out = Piece.draw(step, world.rank(), peer, tag);
        Buffer data = Buffer.of(out.of(sources.get(out.sourceKind)));
        started.add(new Pending(world.isend(data, peer, tag), peer, _ -> {}));

        Piece in = Piece.draw(step, peer, world.rank(), tag);
        MemorySegment into = target(in, 2 + peer * MESSAGES + tag);
        started.add(
            new Pending(
                world.ireceive(Buffer.of(into), peer, tag),
                peer,
                status -> in.check(into.asSlice(0, status.count()))));
      }
    }
    started.add(startBroadcast(world, step));
    started.add(startSum(world, step));
    return started;
  }

  /** Puts a piece into another rank's window, and gets it back. */
  void access(Communicator world, Window window, int step) {
    int peer = (world.rank() + 1 + step) % world.size();
    long place = (long) world.rank() * LARGEST;
    Piece piece = Piece.draw(step, world.rank());
    MemorySegment back = target(piece, 0);
    window.lockShared(peer);
    window.put(Buffer.of(piece.of(sources.get(piece.sourceKind))), peer, place);
    window.flush(peer);
    window.get(Buffer.of(back), peer, place);
    window.unlock(peer);
    piece.check(back);
  }

  @Override
  public void close() {
    plain.close();
    shared.close();
  }

  private Pending startBroadcast(Communicator world, int step) {
    int root = step % world.size();
    Piece piece = Piece.draw(step);
    MemorySegment data = target(piece, 1);
    if (world.rank() == root) {
      data.copyFrom(piece.of(NOISE));
    }
    return new Pending(world.ibroadcast(Buffer.of(data), root), EVERYONE, _ -> piece.check(data));
  }

  private static Pending startSum(Communicator world, int step) {
    var values = new long[step % 2 == 0 ? 3 : 10_000];
    Arrays.setAll(values, i -> (long) (step + i) << world.rank());
    long weight = (1L << world.size()) - 1;
    return new Pending(
        world.iallReduce(Buffer.of(values), Op.SUM),
        EVERYONE,
        _ ->
            require(
                IntStream.range(0, values.length).allMatch(i -> values[i] == (step + i) * weight),
                "a sum is wrong"));
  }

  private MemorySegment target(Piece piece, int slot) {
    return targets.get(piece.targetKind).asSlice((long) slot * LARGEST, piece.bytes).fill((byte) 0);
  }

  private List<MemorySegment> ofEachKind(long bytes) {
    return List.of(
        MemorySegment.ofArray(new byte[Math.toIntExact(bytes)]),
        plain.allocate(bytes),
        shared.allocate(bytes));
  }

  private static MemorySegment noise() {
    var bytes = new byte[2 * LARGEST];
    new SplittableRandom(1).nextBytes(bytes);
    return MemorySegment.ofArray(bytes);
  }
}

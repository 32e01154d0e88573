package io.parley.simulation;

import io.parley.Communicator;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** A random exchange that can always finish, whatever the order and however little is buffered. */
record Workload(int ranks, List<Phase> phases) {
  static final int TAGS_PER_PHASE = 8;

  record Letter(int id, int from, int to, int tag, int bytes, boolean synchronous) {}

  record Posting(int source, int tag, int capacity) {}

  /** Each rank starts its sends and its postings, then awaits them all. */
  record Phase(
      List<Letter> letters, List<List<Posting>> postings, boolean collective, Letter recalled) {}

  static Workload random(long seed, boolean anySource) {
    var random = new SplittableRandom(~seed);
    int ranks = 2 + random.nextInt(random.nextBoolean() ? 2 : 7);
    var phases = new ArrayList<Phase>();
    for (int phase = 0, count = 1 + random.nextInt(3); phase < count; phase++) {
      phases.add(phase(random, ranks, phase * TAGS_PER_PHASE, anySource));
    }
    return new Workload(ranks, phases);
  }

  private static Phase phase(SplittableRandom random, int ranks, int firstTag, boolean anySource) {
    // Few pairs, so that messages queue behind each other.
    int talkers = 2 + random.nextInt(ranks - 1);
    var letters = new ArrayList<Letter>();
    for (int count = 1 + random.nextInt(12); letters.size() < count; ) {
      letters.add(letter(random, talkers, firstTag + random.nextInt(3)));
    }
    // A receive for any source and any tag must be fenced off from the next phase.
    boolean collective = random.nextInt(3) == 0;
    var postings = new ArrayList<List<Posting>>();
    for (int rank = 0; rank < ranks; rank++) {
      boolean wildSource = anySource && random.nextBoolean();
      boolean wildTag = (collective || !wildSource) && random.nextBoolean();
      var exact = new ArrayList<Posting>();
      var wild = new ArrayList<Posting>();
      for (Letter letter : letters) {
        if (letter.to == rank) {
          int capacity = random.nextInt(5) == 0 ? size(random) : letter.bytes;
          boolean isExact = random.nextBoolean();
          List<Posting> list = isExact ? exact : wild;
          list.add(
              random.nextInt(list.size() + 1),
              new Posting(
                  isExact || !wildSource ? letter.from : Communicator.ANY_SOURCE,
                  isExact || !wildTag ? letter.tag : Communicator.ANY_TAG,
                  capacity));
        }
      }
      exact.addAll(wild);
      postings.add(exact);
    }
    Letter recalled = letter(random, ranks, firstTag + 3);
    return new Phase(
        letters,
        postings,
        collective,
        recalled.from != recalled.to && random.nextBoolean() ? recalled : null);
  }

  private static Letter letter(SplittableRandom random, int ranks, int tag) {
    return new Letter(
        random.nextInt(),
        random.nextInt(ranks),
        random.nextInt(ranks),
        tag,
        size(random),
        random.nextInt(6) == 0);
  }

  private static int size(SplittableRandom random) {
    return random.nextInt(12) == 0
        ? 16_000 + random.nextInt(9_000)
        : random.nextInt(1 << random.nextInt(13));
  }
}

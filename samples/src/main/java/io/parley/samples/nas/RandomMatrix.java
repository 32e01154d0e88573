package io.parley.samples.nas;

import io.parley.samples.sparse.Rows;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/** CG's matrix: a weighted sum of the outer products of n sparse random vectors, and a shift. */
final class RandomMatrix {
  private static final long SEED = 314_159_265;
  private static final double CONDITION = 0.1;

  /** One of a vector's entries. */
  record Entry(int position, double value) {}

  /** A vector, and the factor with which it goes into a row. */
  private record Term(List<Entry> vector, double factor) {}

  private RandomMatrix() {}

  /** Some of the rows. Every rank draws all vectors, since rejected draws rule out skipping. */
  static Rows rows(int n, int drawnEntries, double shift, int first, int count) {
    List<List<Term>> terms = Stream.<List<Term>>generate(ArrayList::new).limit(count).toList();
    var draws = new Draws(SEED, 1);
    double ratio = Math.pow(CONDITION, 1.0 / n);
    double weight = 1;
    for (int i = 0; i < n; i++, weight *= ratio) {
      List<Entry> vector = drawVector(draws, n, drawnEntries, i);
      for (Entry entry : vector) {
        if (entry.position >= first && entry.position < first + count) {
          terms.get(entry.position - first).add(new Term(vector, weight * entry.value));
        }
      }
    }

    var rows = new Rows.Builder(count, count * (drawnEntries + 1) * (drawnEntries + 1));
    var sums = new double[n];
    var used = new BitSet(n);
    for (int row = 0; row < count; row++) {
      sums[first + row] = CONDITION - shift;
      for (Term term : terms.get(row)) {
        for (Entry entry : term.vector) {
          sums[entry.position] += term.factor * entry.value;
          used.set(entry.position);
        }
      }
      for (int column = used.nextSetBit(0); column >= 0; column = used.nextSetBit(column + 1)) {
        rows.add(column, sums[column]);
        sums[column] = 0;
      }
      used.clear();
      rows.endRow();
    }
    return rows.build();
  }

  static List<Entry> drawVector(Draws draws, int n, int drawnEntries, int index) {
    int range = Integer.highestOneBit(2 * n - 1);
    var vector = new ArrayList<Entry>();
    while (vector.size() < drawnEntries) {
      double value = draws.next();
      int position = (int) (range * draws.next());
      if (position < n && vector.stream().noneMatch(entry -> entry.position == position)) {
        vector.add(new Entry(position, value));
      }
    }
    vector.removeIf(entry -> entry.position == index);
    vector.add(new Entry(index, 0.5));
    return vector;
  }
}

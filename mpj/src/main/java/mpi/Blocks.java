package mpi;

import static java.util.Objects.requireNonNull;

import io.parley.Buffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A region for each rank, all in one array.
 *
 * @param whole all of them as one region, if they follow each other
 * @param equal whether the call gives all one count, which lets Parley choose faster algorithms
 */
record Blocks(List<Region> each, @Nullable Region whole, boolean equal) {
  /** For a rank that is not the root. */
  static final Blocks NONE = new Blocks(List.of(), null, false);

  /** As {@link #NONE}, in a call whose blocks are equal. */
  static final Blocks NONE_EQUAL = new Blocks(List.of(), Region.of(null, 0, 0, MPI.BYTE), true);

  static Blocks equal(int ranks, @Nullable Object array, int offset, int count, Datatype type) {
    Region whole =
        Region.of(
            array, offset, MPIException.checkCount("total count", (long) ranks * count), type);
    var each = new ArrayList<Region>(ranks);
    for (int rank = 0; rank < ranks; rank++) {
      each.add(Region.of(array, offset + (long) rank * count * type.Extent(), count, type));
    }
    return new Blocks(each, whole, true);
  }

  static Blocks placed(
      int ranks,
      @Nullable Object array,
      int offset,
      int[] counts,
      int[] displacements,
      Datatype type) {
    MPIException.checkLength("the array of counts", counts.length, ranks);
    MPIException.checkLength("the array of displacements", displacements.length, ranks);
    return new Blocks(
        IntStream.range(0, ranks)
            .mapToObj(
                rank ->
                    Region.of(
                        array,
                        offset + (long) displacements[rank] * type.Extent(),
                        counts[rank],
                        type))
            .toList(),
        null,
        false);
  }

  static Blocks consecutive(
      int ranks, @Nullable Object array, int offset, int[] counts, Datatype type) {
    MPIException.checkLength("the array of counts", counts.length, ranks);
    var starts = new int[ranks + 1];
    for (int rank = 0; rank < ranks; rank++) {
      starts[rank + 1] = MPIException.checkCount("total count", (long) starts[rank] + counts[rank]);
    }
    return new Blocks(
        placed(ranks, array, offset, counts, starts, type).each,
        Region.of(array, offset, starts[ranks], type),
        false);
  }

  @Nullable Object array() {
    return each.isEmpty() ? null : each.getFirst().array();
  }

  Map<Integer, Region> byRank() {
    var byRank = new LinkedHashMap<Integer, Region>();
    each.forEach(region -> byRank.put(byRank.size(), region));
    return byRank;
  }

  /** One buffer if they are equal, and else one for each rank. So with {@link #landings}. */
  List<Buffer> outgoingBeside(@Nullable Object written) {
    return parts().stream().map(part -> part.outgoingBeside(written)).toList();
  }

  List<Region.Landing> landings() {
    return parts().stream().map(Region::landing).toList();
  }

  private List<Region> parts() {
    return equal ? List.of(requireNonNull(whole)) : each;
  }
}

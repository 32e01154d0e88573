package mpi;

import java.util.Arrays;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** An ordered set of the job's ranks. Immutable, and no call communicates. */
public class Group {
  /** By their ranks in {@link MPI#COMM_WORLD}, as is {@link #self}. */
  private final int[] members;

  /** {@link MPI#UNDEFINED} in a group that came from no communicator. */
  private final int self;

  Group(int[] members, int self) {
    this.members = members;
    this.self = self;
  }

  /** The number of members. */
  public int Size() {
    return members.length;
  }

  /** The caller's rank in it, or {@link MPI#UNDEFINED}. */
  public int Rank() {
    return rankOf(self);
  }

  /** Has no work to do: a group is only Java objects. */
  public void Free() {}

  /** As {@link #Free}. */
  public void free() {}

  /** What ranks of the first group are called in the second, or {@link MPI#UNDEFINED}. */
  public static int[] Translate_ranks(Group group1, int[] ranks1, Group group2) {
    return Arrays.stream(ranks1)
        .map(rank -> rank == MPI.PROC_NULL ? rank : group2.rankOf(group1.worldRank(rank)))
        .toArray();
  }

  /** {@link MPI#IDENT}, {@link MPI#SIMILAR} if only the order differs, or {@link MPI#UNEQUAL}. */
  public static int Compare(Group group1, Group group2) {
    if (Arrays.equals(group1.members, group2.members)) {
      return MPI.IDENT;
    }
    return group1.Size() == group2.Size() && Difference(group1, group2).Size() == 0
        ? MPI.SIMILAR
        : MPI.UNEQUAL;
  }

  /** The first group, and then the others of the second. */
  public static Group Union(Group group1, Group group2) {
    return new Group(
        IntStream.concat(Arrays.stream(group1.members), Arrays.stream(group2.members))
            .distinct()
            .toArray(),
        Math.max(group1.self, group2.self));
  }

  /** Those of the first group that are in the second. */
  public static Group Intersection(Group group1, Group group2) {
    return group1.filter(member -> group2.rankOf(member) != MPI.UNDEFINED);
  }

  /** Those of the first group that are not in the second. */
  public static Group Difference(Group group1, Group group2) {
    return group1.filter(member -> group2.rankOf(member) == MPI.UNDEFINED);
  }

  /** These ranks, in this order. */
  public Group Incl(int[] ranks) {
    if (Arrays.stream(ranks).distinct().count() < ranks.length) {
      throw new MPIException("a rank is named twice in " + Arrays.toString(ranks));
    }
    return new Group(Arrays.stream(ranks).map(this::worldRank).toArray(), self);
  }

  /** All but these ranks. */
  public Group Excl(int[] ranks) {
    return Difference(this, Incl(ranks));
  }

  /** As {@link #Incl}, with triples of first rank, last rank and stride. */
  public Group Range_incl(int[][] ranges) {
    return Incl(Arrays.stream(ranges).flatMapToInt(this::expand).toArray());
  }

  /** As {@link #Excl}, with triples of first rank, last rank and stride. */
  public Group Range_excl(int[][] ranges) {
    return Difference(this, Range_incl(ranges));
  }

  int worldRank(int rank) {
    return members[MPIException.checkIndex("rank", rank, members.length)];
  }

  int[] worldRanks() {
    return members.clone();
  }

  private int rankOf(int worldRank) {
    for (int rank = 0; rank < members.length; rank++) {
      if (members[rank] == worldRank) {
        return rank;
      }
    }
    return MPI.UNDEFINED;
  }

  private Group filter(IntPredicate kept) {
    return new Group(Arrays.stream(members).filter(kept).toArray(), self);
  }

  private IntStream expand(int[] range) {
    if (range.length != 3 || range[2] == 0) {
      throw new MPIException(
          "a range is a first rank, a last rank and a stride other than 0, not "
              + Arrays.toString(range));
    }
    return IntStream.iterate(
            range[0],
            rank -> range[2] > 0 ? rank <= range[1] : rank >= range[1],
            rank -> rank + range[2])
        .map(rank -> MPIException.checkIndex("rank", rank, members.length));
  }
}

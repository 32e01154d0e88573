package mpi;

import static java.util.Objects.requireNonNull;

import io.parley.Communicator;

/**
 * What all communicators of one rank share.
 *
 * @param all every rank of the job, on a communicator that the program never sees
 */
record Session(
    Communicator all, ObjectMessages objects, BufferedSends buffered, Introductions introductions) {
  /** A collective. */
  static Session of(Communicator world) {
    Communicator all = world.duplicate();
    return new Session(
        all, new ObjectMessages(all), new BufferedSends(), new Introductions(world.duplicate()));
  }

  Group group(int... worldRanks) {
    return new Group(worldRanks, all.rank());
  }

  /** Only these ranks take part, and this one is among them. */
  Communicator connect(int... worldRanks) {
    return requireNonNull(all.subset(worldRanks));
  }
}

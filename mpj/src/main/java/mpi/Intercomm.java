package mpi;

import static java.util.Objects.requireNonNull;

import io.parley.Communicator;

/** Joins two groups. A source or destination is a rank of the remote one. */
public class Intercomm extends Comm {
  private final Group local;

  private Intercomm(Group local) {
    this.local = local;
  }

  /** One Parley communicator holds both groups, the one with the lower first member in front. */
  static Intercomm between(Comm localComm, Group remote) {
    Group local = localComm.Group();
    if (Group.Intersection(local, remote).Size() > 0) {
      throw new MPIException(
          "the groups of an intercommunicator must share no rank; check the remote leader");
    }
    boolean inFront = local.worldRank(0) < remote.worldRank(0);
    Group both = inFront ? Group.Union(local, remote) : Group.Union(remote, local);
    return localComm.adopt(
        new Intercomm(local),
        localComm.session().connect(both.worldRanks()),
        remote,
        inFront ? local.Size() : 0);
  }

  @Override
  public int Rank() {
    return communicator().rank() - (messages().firstPeer() == 0 ? Remote_size() : 0);
  }

  @Override
  public Group Group() {
    return local;
  }

  @Override
  public boolean Test_inter() {
    return true;
  }

  @Override
  public Object clone() {
    return call(
        () ->
            adopt(
                new Intercomm(local),
                communicator().duplicate(),
                Remote_group(),
                messages().firstPeer()));
  }

  /** The number of ranks in the remote group. */
  public int Remote_size() {
    return Remote_group().Size();
  }

  /** The remote group. */
  public Group Remote_group() {
    return messages().peers();
  }

  /** A collective that makes one group of both. The one that says {@code high} comes second. */
  public Intracomm Merge(boolean high) {
    return call(
        () -> {
          Communicator merged = requireNonNull(communicator().split(0, high ? 1 : 0));
          return adopt(new Intracomm(), merged);
        });
  }
}

package mpi;

import static java.util.Objects.requireNonNull;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.ParleyException;
import io.parley.internal.request.Send;
import java.util.function.Supplier;
import mpi.Messages.Mode;
import org.jspecify.annotations.Nullable;

/**
 * A communicator: a group of ranks, whose messages never meet another's. Any thread may call it.
 */
public abstract class Comm implements Cloneable {
  /** Null before {@link MPI#Init} for the two that {@link MPI} holds, and once it is freed. */
  private @Nullable Messages messages;

  private volatile Errhandler errhandler = Errhandler.RETURN;

  Comm() {}

  /** The number of ranks in the local group. */
  public int Size() {
    return Group().Size();
  }

  /** The caller's rank in the local group. */
  public int Rank() {
    return communicator().rank();
  }

  /** The local group. */
  public Group Group() {
    return messages().peers();
  }

  /**
   * {@link MPI#IDENT} for one communicator, {@link MPI#CONGRUENT} for equal groups, else as {@link
   * Group#Compare}.
   */
  public static int Compare(Comm comm1, Comm comm2) {
    if (comm1 == comm2) {
      return MPI.IDENT;
    }
    int local = Group.Compare(comm1.Group(), comm2.Group());
    int remote = Group.Compare(comm1.messages().peers(), comm2.messages().peers());
    if (local == MPI.UNEQUAL || remote == MPI.UNEQUAL) {
      return MPI.UNEQUAL;
    }
    return local == MPI.IDENT && remote == MPI.IDENT ? MPI.CONGRUENT : MPI.SIMILAR;
  }

  /** A collective that gives a communicator of the same class, groups and topology. */
  @Override
  public abstract Object clone();

  /** Refuses further calls. Those under way go on. */
  public void Free() {
    if (this == MPI.COMM_WORLD || this == MPI.COMM_SELF) {
      throw new MPIException("COMM_WORLD and COMM_SELF cannot be freed; call MPI.Finalize");
    }
    communicator().close();
    messages = null;
  }

  /** Whether it has been freed. */
  public boolean Is_null() {
    return messages == null;
  }

  /** Whether it is an {@link Intercomm}. */
  public boolean Test_inter() {
    return false;
  }

  /** {@link MPI#CART}, {@link MPI#GRAPH} or {@link MPI#UNDEFINED}. */
  public int Topo_test() {
    return MPI.UNDEFINED;
  }

  /**
   * The value of {@link MPI#TAG_UB}, {@link MPI#HOST}, {@link MPI#IO} or {@link
   * MPI#WTIME_IS_GLOBAL}, as an {@code Integer}.
   */
  public Object Attr_get(int keyval) {
    return switch (keyval) {
      case MPI.TAG_UB -> Integer.MAX_VALUE;
      case MPI.HOST -> MPI.PROC_NULL;
      case MPI.IO -> MPI.ANY_SOURCE;
      case MPI.WTIME_IS_GLOBAL -> 0;
      default ->
          throw new MPIException(
              "the key " + keyval + " is none of TAG_UB, HOST, IO and WTIME_IS_GLOBAL");
    };
  }

  /** Ends the whole job now, with this exit status. */
  public void Abort(int errorcode) {
    session().all().abort(errorcode);
  }

  /** Sets what failures do here, and in communicators made from this one afterwards. */
  public void Errhandler_set(Errhandler errhandler) {
    this.errhandler = requireNonNull(errhandler, "errhandler");
  }

  /** {@link MPI#ERRORS_RETURN}, unless another was set. */
  public Errhandler Errorhandler_get() {
    return errhandler;
  }

  /** Blocks until the array may be reused, which may or may not be before a receive matches. */
  public void Send(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    try {
      messages().send(buf, offset, count, datatype, dest, tag);
    } catch (RuntimeException failure) {
      throw report(failure);
    }
  }

  /** Blocks until a message of at most {@code count} items is in the array. */
  public Status Recv(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    try {
      return messages().receive(buf, offset, count, datatype, source, tag);
    } catch (RuntimeException failure) {
      throw report(failure);
    }
  }

  /** Copies the message and returns. It must fit the buffer of {@link MPI#Buffer_attach}. */
  public void Bsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    Ibsend(buf, offset, count, datatype, dest, tag).Wait();
  }

  /** Blocks until a receive has matched. */
  public void Ssend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    Issend(buf, offset, count, datatype, dest, tag).Wait();
  }

  /** The same as {@link #Send}: the receive need not have started. */
  public void Rsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    Send(buf, offset, count, datatype, dest, tag);
  }

  /** Starts a {@link #Send}. */
  public Request Isend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Request(start(Mode.STANDARD, buf, offset, count, datatype, dest, tag));
  }

  /** Starts a {@link #Bsend}. */
  public Request Ibsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Request(start(Mode.BUFFERED, buf, offset, count, datatype, dest, tag));
  }

  /** Starts a {@link #Ssend}. */
  public Request Issend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Request(start(Mode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag));
  }

  /** Starts a {@link #Rsend}. */
  public Request Irsend(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Request(start(Mode.STANDARD, buf, offset, count, datatype, dest, tag));
  }

  /** Starts a {@link #Recv}. */
  public Request Irecv(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    return new Request(startReceive(buf, offset, count, datatype, source, tag));
  }

  /** A {@link #Send} to be started many times. */
  public Prequest Send_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Prequest(() -> start(Mode.STANDARD, buf, offset, count, datatype, dest, tag));
  }

  /** A {@link #Bsend} to be started many times. */
  public Prequest Bsend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Prequest(() -> start(Mode.BUFFERED, buf, offset, count, datatype, dest, tag));
  }

  /** A {@link #Ssend} to be started many times. */
  public Prequest Ssend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Prequest(() -> start(Mode.SYNCHRONOUS, buf, offset, count, datatype, dest, tag));
  }

  /** A {@link #Rsend} to be started many times. */
  public Prequest Rsend_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int dest, int tag) {
    return new Prequest(() -> start(Mode.STANDARD, buf, offset, count, datatype, dest, tag));
  }

  /** A {@link #Recv} to be started many times. */
  public Prequest Recv_init(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    return new Prequest(() -> startReceive(buf, offset, count, datatype, source, tag));
  }

  /** Sends and receives at once, so that ranks in a ring cannot deadlock. */
  public Status Sendrecv(
      @Nullable Object sendbuf,
      int sendoffset,
      int sendcount,
      Datatype sendtype,
      int dest,
      int sendtag,
      @Nullable Object recvbuf,
      int recvoffset,
      int recvcount,
      Datatype recvtype,
      int source,
      int recvtag) {
    return call(
        () ->
            messages()
                .exchange(
                    Region.of(sendbuf, sendoffset, sendcount, sendtype),
                    dest,
                    sendtag,
                    Region.of(recvbuf, recvoffset, recvcount, recvtype),
                    source,
                    recvtag));
  }

  /** A {@link #Sendrecv} in which the message that arrives replaces the one that leaves. */
  public Status Sendrecv_replace(
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int sendtag,
      int source,
      int recvtag) {
    return Sendrecv(
        buf, offset, count, datatype, dest, sendtag, buf, offset, count, datatype, source, recvtag);
  }

  /** Blocks until a fitting message is there, and leaves it queued. */
  public Status Probe(int source, int tag) {
    return call(() -> messages().probe(source, tag));
  }

  /** As {@link #Probe}, but null if none is there. */
  public @Nullable Status Iprobe(int source, int tag) {
    return call(() -> messages().tryProbe(source, tag)).orElse(null);
  }

  /**
   * Writes items into bytes, to be sent as {@link MPI#PACKED}, and returns the position after them.
   */
  public int Pack(
      Object inbuf, int offset, int incount, Datatype datatype, byte[] outbuf, int position) {
    return call(() -> Packing.pack(Region.of(inbuf, offset, incount, datatype), outbuf, position));
  }

  /** Reads what {@link #Pack} wrote, and returns the position after it. */
  public int Unpack(
      byte[] inbuf, int position, Object outbuf, int offset, int outcount, Datatype datatype) {
    return call(
        () -> Packing.unpack(inbuf, position, Region.of(outbuf, offset, outcount, datatype)));
  }

  /** The bytes that {@link #Pack} takes for so many items, which must not be objects. */
  public int Pack_size(int incount, Datatype datatype) {
    return call(() -> Packing.size(incount, datatype));
  }

  /**
   * Joins two groups that share no rank. It is a collective of both.
   *
   * @param local_leader a rank of {@code local_comm}
   * @param remote_leader a rank of this communicator
   */
  public Intercomm Create_intercomm(Comm local_comm, int local_leader, int remote_leader, int tag) {
    return call(
        () -> {
          int[] members =
              session()
                  .introductions()
                  .exchange(
                      local_comm,
                      local_leader,
                      () -> messages().peers().worldRank(remote_leader),
                      MPIException.checkCount("tag", tag));
          return Intercomm.between(local_comm, session().group(members));
        });
  }

  final void open(Session session, Communicator communicator, Group peers, int firstPeer) {
    messages =
        new Messages(this, session, communicator, peers, firstPeer, new LastView(), new LastView());
  }

  /** Opens a communicator that was made from this one. */
  final <C extends Comm> C adopt(C child, Communicator communicator, Group peers, int firstPeer) {
    child.open(session(), communicator, peers, firstPeer);
    child.Errhandler_set(errhandler);
    return child;
  }

  /** As the other, for a group that only its members together know. A collective. */
  final <C extends Comm> C adopt(C child, Communicator communicator) {
    var members = new int[communicator.size()];
    communicator.allGather(Buffer.of(new int[] {session().all().rank()}), Buffer.of(members));
    return adopt(child, communicator, session().group(members), 0);
  }

  final Messages messages() {
    Messages open = messages;
    if (open == null) {
      throw new MPIException(
          this == MPI.COMM_WORLD || this == MPI.COMM_SELF
              ? "call MPI.Init first"
              : "the communicator has been freed");
    }
    return open;
  }

  final Communicator communicator() {
    return messages().communicator();
  }

  final Session session() {
    return messages().session();
  }

  final <T> T call(Supplier<T> action) {
    try {
      return action.get();
    } catch (RuntimeException failure) {
      throw report(failure);
    }
  }

  final void run(Runnable action) {
    try {
      action.run();
    } catch (RuntimeException failure) {
      throw report(failure);
    }
  }

  /** Applies the error handler, and gives what to throw. */
  final RuntimeException report(RuntimeException failure) {
    Messages open = messages;
    if (errhandler == Errhandler.FATAL && open != null) {
      System.getLogger("mpi")
          .log(System.Logger.Level.ERROR, "A call failed under ERRORS_ARE_FATAL", failure);
      open.session().all().abort(1);
    }
    return failure instanceof ParleyException
            || failure instanceof IllegalArgumentException
            || failure instanceof IllegalStateException
        ? new MPIException(failure)
        : failure;
  }

  private Transfer start(
      Mode mode,
      @Nullable Object buf,
      int offset,
      int count,
      Datatype datatype,
      int dest,
      int tag) {
    return call(() -> messages().start(mode, Region.of(buf, offset, count, datatype), dest, tag));
  }

  private Transfer startReceive(
      @Nullable Object buf, int offset, int count, Datatype datatype, int source, int tag) {
    return call(
        () -> messages().startReceive(Region.of(buf, offset, count, datatype), source, tag));
  }
}

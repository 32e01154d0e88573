package mpi;

import io.parley.Buffer;
import io.parley.Communicator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The point-to-point calls of one communicator.
 *
 * @param peers the ranks that a program can name: the remote group of an intercommunicator
 * @param firstPeer where they start among the ranks of {@code communicator}
 */
record Messages(
    Comm comm,
    Session session,
    Communicator communicator,
    Group peers,
    int firstPeer,
    LastView lastSent,
    LastView lastReceived) {
  /** A ready send is a standard one. */
  enum Mode {
    STANDARD,
    SYNCHRONOUS,
    BUFFERED
  }

  void send(@Nullable Object array, int offset, int count, Datatype type, int dest, int tag) {
    Buffer outgoing = lastSent.find(array, offset, count, type);
    if (outgoing == null) {
      Region data = Region.of(array, offset, count, type);
      if (data.holdsObjects()) {
        start(Mode.STANDARD, data, dest, tag).await();
        return;
      }
      outgoing = data.outgoing();
      lastSent.offer(data, outgoing);
    }
    communicator.send(outgoing, destination(dest), tag);
  }

  Status receive(
      @Nullable Object array, int offset, int count, Datatype type, int source, int tag) {
    Buffer into = lastReceived.find(array, offset, count, type);
    return into == null
        ? receive(Region.of(array, offset, count, type), source, tag)
        : status(communicator.receive(into, source(source), tag(tag)), count);
  }

  private Status receive(Region into, int source, int tag) {
    if (into.holdsObjects()) {
      return startReceive(into, source, tag).await();
    }
    Region.Landing landing = into.landing();
    lastReceived.offer(into, landing.buffer());
    return landed(landing, communicator.receive(landing.buffer(), source(source), tag(tag)));
  }

  Status exchange(Region data, int dest, int sendTag, Region into, int source, int receiveTag) {
    if (data.holdsObjects() || into.holdsObjects()) {
      // A bad argument of the receive must show before anything is sent.
      communicator.persistentReceive(Buffer.empty(), source(source), tag(receiveTag));
      Transfer send = start(Mode.STANDARD, data, dest, sendTag);
      Status status = receive(into, source, receiveTag);
      send.await();
      return status;
    }
    Region.Landing landing = into.landing();
    Buffer outgoing = data.outgoingBeside(into.array());
    return landed(
        landing,
        communicator.sendReceive(
            outgoing,
            destination(dest),
            sendTag,
            landing.buffer(),
            source(source),
            tag(receiveTag)));
  }

  Transfer start(Mode mode, Region data, int dest, int tag) {
    int to = destination(dest);
    MPIException.checkCount("tag", tag);
    if (dest == MPI.PROC_NULL) {
      return completed();
    }
    if (data.holdsObjects()) {
      byte[] serialized = Serial.write(data);
      if (mode == Mode.BUFFERED) {
        session.buffered().checkRoom(serialized.length);
      }
      ObjectMessages.Parcel parcel =
          session.objects().post(data, serialized, peers.worldRank(dest));
      return start(
          mode, parcel.isLarge(), parcel.ticket(), to, tag, () -> parcel.payload().cancel());
    }
    if (mode == Mode.BUFFERED) {
      session.buffered().checkRoom((long) data.elements() * data.type().element.bytes);
    }
    return start(
        mode, false, mode == Mode.BUFFERED ? data.snapshot() : data.outgoing(), to, tag, () -> {});
  }

  Transfer startReceive(Region into, int source, int tag) {
    if (!into.holdsObjects()) {
      Region.Landing landing = into.landing();
      return new Transfer(
          comm,
          communicator.ireceive(landing.buffer(), source(source), tag(tag)),
          status -> landed(landing, status));
    }
    char[] ticket = ObjectMessages.ticketFor(into);
    return new Transfer(
        comm,
        communicator.ireceive(Buffer.of(ticket), source(source), tag(tag)),
        arrived -> {
          Status status = status(arrived, into.count());
          if (status.source != MPI.PROC_NULL) {
            session.objects().collect(ticket, peers.worldRank(status.source), into);
          }
          return status;
        });
  }

  Status probe(int source, int tag) {
    return status(communicator.probe(source(source), tag(tag)), 0);
  }

  Optional<Status> tryProbe(int source, int tag) {
    return communicator.tryProbe(source(source), tag(tag)).map(found -> status(found, 0));
  }

  private Transfer start(
      Mode mode, boolean awaitsReceive, Buffer data, int to, int tag, Runnable whenCancelled) {
    io.parley.Request send =
        mode == Mode.SYNCHRONOUS || awaitsReceive
            ? communicator.isendSync(data, to, tag)
            : communicator.isend(data, to, tag);
    if (mode == Mode.BUFFERED) {
      session.buffered().add(send);
      return completed();
    }
    return new Transfer(comm, send, _ -> new Status(), whenCancelled);
  }

  private Transfer completed() {
    return new Transfer(
        comm, communicator.isend(Buffer.empty(), Communicator.NO_PEER, 0), _ -> new Status());
  }

  private Status landed(Region.Landing landing, io.parley.Status status) {
    landing.finish(status.bytes());
    return status(status, landing.region().count());
  }

  private Status status(io.parley.Status status, int posted) {
    return status.source() == Communicator.NO_PEER
        ? new Status(MPI.PROC_NULL, MPI.ANY_TAG, 0, 0)
        : new Status(status.source() - firstPeer, status.tag(), status.bytes(), posted);
  }

  private int destination(int rank) {
    return rank == MPI.PROC_NULL
        ? Communicator.NO_PEER
        : firstPeer + MPIException.checkIndex("peer's rank", rank, peers.Size());
  }

  private int source(int rank) {
    return rank == MPI.ANY_SOURCE ? Communicator.ANY_SOURCE : destination(rank);
  }

  private static int tag(int tag) {
    return tag == MPI.ANY_TAG ? Communicator.ANY_TAG : tag;
  }
}

package mpi;

import io.parley.Buffer;
import io.parley.Communicator;
import java.nio.CharBuffer;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Carries one rank's objects, whose size no receiver knows beforehand.
 *
 * <p>What the program's receive matches is a ticket, so that objects are ordered, probed and
 * cancelled like any message. The ticket names a payload, which travels on a communicator of its
 * own. It also has one char for each object, which lets a probe count them.
 */
final class ObjectMessages {
  private static final String MARK = "\uffffobj";
  private static final int HEADER = MARK.length() + 2;

  /**
   * A larger payload makes its send wait for the receive, so that a fast sender cannot pile them
   * up.
   */
  private static final int BUFFERED_BYTES = 16 * 1024;

  private final Communicator payloads;
  private final AtomicInteger sent = new AtomicInteger();

  /** A payload under way, and its ticket, which is still to be sent. */
  record Parcel(Buffer ticket, io.parley.Request payload, int bytes) {
    boolean isLarge() {
      return bytes > BUFFERED_BYTES;
    }
  }

  ObjectMessages(Communicator payloads) {
    this.payloads = payloads;
  }

  static int countIn(long ticketBytes) {
    return (int) Math.max(0, ticketBytes / Character.BYTES - HEADER);
  }

  static char[] ticketFor(Region region) {
    return new char[HEADER + region.elements()];
  }

  Parcel post(Region objects, byte[] serialized, int worldRank) {
    int id = sent.getAndIncrement() & Integer.MAX_VALUE;
    char[] ticket = ticketFor(objects);
    CharBuffer.wrap(ticket).put(MARK).put((char) (id >>> 16)).put((char) id);
    return new Parcel(
        Buffer.of(ticket), payloads.isend(Buffer.of(serialized), worldRank, id), serialized.length);
  }

  /** The payload left before its ticket, so this waits for no call of the sender's. */
  void collect(char[] ticket, int worldRank, Region into) {
    if (!MARK.equals(new String(ticket, 0, MARK.length()))) {
      throw new MPIException(
          "the receive is for MPI.OBJECT, but the message was sent as another type");
    }
    Serial.read(
        receiveBytes(payloads, worldRank, ticket[HEADER - 2] << 16 | ticket[HEADER - 1]), into);
  }

  static byte[] receiveBytes(Communicator communicator, int from, int tag) {
    io.parley.Message message = communicator.awaitMessage(from, tag);
    var bytes = new byte[Math.toIntExact(message.status().bytes())];
    message.ireceive(Buffer.of(bytes)).await();
    return bytes;
  }
}

package io.parley.internal.cluster;

import io.parley.internal.group.Failure;
import io.parley.internal.host.Contact;
import io.parley.internal.util.Encoding;
import io.parley.internal.wire.Header;
import io.parley.internal.wire.MalformedFrameException;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.util.ByteString;

/** A control message as bytes: the wire version, a kind, the sender, then the fields in order. */
public final class ControlCodec {
  private static final int MAX_FAILURE_BYTES = 4096;

  private ControlCodec() {}

  public static byte[] encode(Control message) {
    return Encoding.toBytes(
        out -> {
          out.writeByte(Header.WIRE_VERSION);
          write(out, message);
        });
  }

  public static Control decode(byte[] bytes) throws IOException {
    var in = new DataInputStream(new ByteArrayInputStream(bytes));
    int version = in.readUnsignedByte();
    if (version != Header.WIRE_VERSION) {
      throw new IOException("a node " + Header.contrastVersion(version));
    }
    return read(in, false);
  }

  private static void write(DataOutput out, Control message) throws IOException {
    switch (message) {
      case Control.Hello hello -> {
        writeGreeting(begin(out, 0, message), hello.greeting());
        out.writeLong(hello.wantedUid());
      }
      case Control.Welcome welcome -> writeGreeting(begin(out, 1, message), welcome.greeting());
      case Control.DeclaredDead declared -> begin(out, 2, message).writeUTF(declared.cause());
      case Control.Leaving leaving -> begin(out, 9, message).writeUTF(leaving.cause());
      case Control.Unavailable unavailable -> {
        begin(out, 11, message).writeLong(unavailable.wantedUid());
        out.writeUTF(unavailable.cause());
      }
      case Control.Closing _ -> begin(out, 12, message);
      case Control.Call call -> {
        begin(out, 13, message).writeLong(call.id());
        out.writeLong(call.after());
        out.writeLong(call.oldest());
        writeBytes(out, call.request());
      }
      case Control.Working working -> begin(out, 14, message).writeLong(working.id());
      case Control.Reply reply -> {
        begin(out, 15, message).writeLong(reply.id());
        writeBytes(out, reply.answer());
      }
      case Control.Rejection rejection -> {
        begin(out, 16, message).writeLong(rejection.id());
        writeBytes(
            out,
            ByteString.fromByteBuffer(
                rejection.failure().encode(ByteBuffer.allocate(MAX_FAILURE_BYTES)).flip()));
      }
      case Control.Stalled stalled -> {
        begin(out, 10, message).writeInt(stalled.rank());
        out.writeUTF(stalled.stall());
      }
      case Control.Bid bid -> {
        begin(out, 3, message).writeLong(bid.ticket());
        out.writeInt(bid.size());
        out.writeInt(bid.rank());
        bid.contact().write(out);
      }
      case Control.Propose propose -> {
        begin(out, 4, message).writeLong(propose.roster());
        out.writeLong(propose.ticket());
      }
      case Control.Accept accept -> begin(out, 5, message).writeLong(accept.roster());
      case Control.Commit commit -> {
        begin(out, 6, message).writeLong(commit.roster());
        out.writeShort(commit.members().size());
        for (Control.Bid member : commit.members()) {
          write(out, member);
        }
      }
      case Control.Acknowledge acknowledge ->
          begin(out, 7, message).writeLong(acknowledge.roster());
      case Control.Refuse refuse -> {
        begin(out, 8, message).writeShort(refuse.tickets().size());
        for (long ticket : refuse.tickets()) {
          out.writeLong(ticket);
        }
        out.writeUTF(refuse.why());
      }
    }
  }

  private static DataOutput begin(DataOutput out, int kind, Control message) throws IOException {
    out.writeByte(kind);
    message.from().write(out);
    if (message instanceof Control.AboutGroup about) {
      out.writeUTF(about.group());
    }
    return out;
  }

  private static Control read(DataInput in, boolean onlyBid) throws IOException {
    int kind = in.readByte();
    NodeId from = NodeId.read(in);
    return switch (onlyBid && kind != 3 ? -1 : kind) {
      case 0 -> new Control.Hello(from, readGreeting(in), in.readLong());
      case 1 -> new Control.Welcome(from, readGreeting(in));
      case 2 -> new Control.DeclaredDead(from, in.readUTF());
      case 3 ->
          new Control.Bid(
              from, in.readUTF(), in.readLong(), in.readInt(), in.readInt(), Contact.read(in));
      case 4 -> new Control.Propose(from, in.readUTF(), in.readLong(), in.readLong());
      case 5 -> new Control.Accept(from, in.readUTF(), in.readLong());
      case 6 -> new Control.Commit(from, in.readUTF(), in.readLong(), readBids(in));
      case 7 -> new Control.Acknowledge(from, in.readUTF(), in.readLong());
      case 8 -> new Control.Refuse(from, in.readUTF(), readTickets(in), in.readUTF());
      case 9 -> new Control.Leaving(from, in.readUTF());
      case 10 -> new Control.Stalled(from, in.readInt(), in.readUTF());
      case 11 -> new Control.Unavailable(from, in.readLong(), in.readUTF());
      case 12 -> new Control.Closing(from);
      case 13 -> new Control.Call(from, in.readLong(), in.readLong(), in.readLong(), readBytes(in));
      case 14 -> new Control.Working(from, in.readLong());
      case 15 -> new Control.Reply(from, in.readLong(), readBytes(in));
      case 16 -> new Control.Rejection(from, in.readLong(), readFailure(in));
      default -> throw new IOException("no control message is of kind " + kind);
    };
  }

  private static List<Control.Bid> readBids(DataInput in) throws IOException {
    var bids = new ArrayList<Control.Bid>();
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      bids.add((Control.Bid) read(in, true));
    }
    return bids;
  }

  private static List<Long> readTickets(DataInput in) throws IOException {
    var tickets = new ArrayList<Long>();
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      tickets.add(in.readLong());
    }
    return tickets;
  }

  private static void writeGreeting(DataOutput out, Control.Greeting greeting) throws IOException {
    greeting.contact().write(out);
    out.writeInt(greeting.session());
    out.writeUTF(greeting.cause());
  }

  private static Control.Greeting readGreeting(DataInput in) throws IOException {
    return new Control.Greeting(Contact.read(in), in.readInt(), in.readUTF());
  }

  private static void writeBytes(DataOutput out, ByteString bytes) throws IOException {
    out.writeShort(bytes.size());
    out.write(bytes.toArray());
  }

  private static ByteString readBytes(DataInput in) throws IOException {
    var bytes = new byte[in.readUnsignedShort()];
    in.readFully(bytes);
    return ByteString.fromArrayUnsafe(bytes);
  }

  private static Failure readFailure(DataInput in) throws IOException {
    try {
      return Failure.decode(readBytes(in).asByteBuffer());
    } catch (MalformedFrameException malformed) {
      throw new IOException("a rejection names no failure", malformed);
    }
  }
}

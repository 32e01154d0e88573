package io.parley.internal.cluster;

import io.parley.internal.host.Contact;
import io.parley.internal.util.Encoding;
import io.parley.internal.wire.Header;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A control message as bytes: the wire version, a kind, the sender, then the fields in order. */
public final class ControlCodec {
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
        hello.contact().write(begin(out, 0, message));
        out.writeLong(hello.wantedUid());
      }
      case Control.Welcome welcome -> welcome.contact().write(begin(out, 1, message));
      case Control.DeclaredDead declared -> begin(out, 2, message).writeUTF(declared.cause());
      case Control.Leaving _ -> begin(out, 9, message);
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
      case 0 -> new Control.Hello(from, Contact.read(in), in.readLong());
      case 1 -> new Control.Welcome(from, Contact.read(in));
      case 2 -> new Control.DeclaredDead(from, in.readUTF());
      case 3 ->
          new Control.Bid(
              from, in.readUTF(), in.readLong(), in.readInt(), in.readInt(), Contact.read(in));
      case 4 -> new Control.Propose(from, in.readUTF(), in.readLong(), in.readLong());
      case 5 -> new Control.Accept(from, in.readUTF(), in.readLong());
      case 6 -> new Control.Commit(from, in.readUTF(), in.readLong(), readBids(in));
      case 7 -> new Control.Acknowledge(from, in.readUTF(), in.readLong());
      case 8 -> new Control.Refuse(from, in.readUTF(), readTickets(in), in.readUTF());
      case 9 -> new Control.Leaving(from);
      case 10 -> new Control.Stalled(from, in.readInt(), in.readUTF());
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
}

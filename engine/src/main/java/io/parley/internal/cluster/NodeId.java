package io.parley.internal.cluster;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.net.MalformedURLException;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.AddressFromURIString;
import org.apache.pekko.cluster.Member;
import org.apache.pekko.cluster.UniqueAddress;

/** One life of a cluster member: its address, and the number that a restart changes. */
public record NodeId(Address address, long uid) implements Comparable<NodeId> {
  static NodeId of(UniqueAddress unique) {
    return new NodeId(unique.address(), unique.longUid());
  }

  public static NodeId read(DataInput in) throws IOException {
    String address = in.readUTF();
    try {
      return new NodeId(AddressFromURIString.parse(address), in.readLong());
    } catch (MalformedURLException | RuntimeException malformed) {
      throw new IOException("not a node's address", malformed);
    }
  }

  public void write(DataOutput out) throws IOException {
    out.writeUTF(address.toString());
    out.writeLong(uid);
  }

  /** The order of Pekko's members. */
  @Override
  public int compareTo(NodeId other) {
    int order = Member.addressOrdering().compare(address, other.address);
    return order != 0 ? order : Long.compare(uid, other.uid);
  }

  @Override
  public String toString() {
    return address.toString();
  }
}

package io.parley.internal.host;

import io.parley.internal.net.ListenAddress;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * How to reach an endpoint.
 *
 * @param id random, and names it on links
 * @param directory where it keeps its board and its Aeron driver, for peers on its host
 * @param sharesMemory whether it would have those peers use IPC
 */
public record Contact(
    int id, long host, String directory, boolean sharesMemory, ListenAddress listenAddress) {
  public static Contact read(DataInput in) throws IOException {
    return new Contact(
        in.readInt(), in.readLong(), in.readUTF(), in.readBoolean(), ListenAddress.read(in));
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(id);
    out.writeLong(host);
    out.writeUTF(directory);
    out.writeBoolean(sharesMemory);
    listenAddress.write(out);
  }
}

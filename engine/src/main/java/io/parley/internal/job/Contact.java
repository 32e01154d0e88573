package io.parley.internal.job;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * How to reach an endpoint.
 *
 * @param id random, and names it on links
 * @param directory where it keeps its board and its Aeron driver, for peers on its host
 */
public record Contact(int id, long host, String directory) {
  public static Contact read(DataInput in) throws IOException {
    return new Contact(in.readInt(), in.readLong(), in.readUTF());
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(id);
    out.writeLong(host);
    out.writeUTF(directory);
  }
}

package io.parley.internal.net;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * Where an endpoint listens, by TCP and UDP alike.
 *
 * @param token what a caller must prove that it knows, along with the job's secret if there is one
 */
public record ListenAddress(String host, int port, String token, boolean tls) {
  public static ListenAddress read(DataInput in) throws IOException {
    return new ListenAddress(in.readUTF(), in.readUnsignedShort(), in.readUTF(), in.readBoolean());
  }

  public void write(DataOutput out) throws IOException {
    out.writeUTF(host);
    out.writeShort(port);
    out.writeUTF(token);
    out.writeBoolean(tls);
  }

  @Override
  public String toString() {
    return host + ":" + port;
  }
}

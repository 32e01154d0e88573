package io.parley.internal.bulk;

import io.parley.internal.cluster.Capability;
import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Puts bytes into a call or its answer: themselves if they are few, and otherwise a reference. */
final class Parcels {
  /** Artery's frames hold at least twice this. */
  private static final int MAX_ENCLOSED_BYTES = 16 * 1024;

  /** What a JVM allows an array. */
  private static final long MAX_ARRAY_BYTES = Integer.MAX_VALUE - 8;

  /** Close it once its reader has finished with it. */
  final class Outgoing implements AutoCloseable {
    private final Layout data;
    private final @Nullable Capability offer;

    private Outgoing(Layout data) {
      this.data = data;
      this.offer =
          data.bytes() > MAX_ENCLOSED_BYTES
              ? offers.open(data, OpenOffers.Use.INTERNAL, null)
              : null;
    }

    void write(DataOutput out) throws IOException {
      out.writeLong(data.bytes());
      if (offer == null) {
        out.write(data.toArray());
      } else {
        out.writeUTF(offer.encode());
      }
    }

    @Override
    public void close() {
      if (offer != null) {
        offers.close(offer);
      }
    }
  }

  private final ClusterNode node;
  private final OpenOffers offers;

  Parcels(ClusterNode node, OpenOffers offers) {
    this.node = node;
    this.offers = offers;
  }

  static byte[] allocate(long bytes) {
    if (bytes > MAX_ARRAY_BYTES) {
      throw new Refusal(
          bytes + " bytes do not fit one array; fetch slices, or into a Buffer or a file");
    }
    String problem = "the heap has no room for " + bytes + " bytes; raise -Xmx";
    if (bytes > Runtime.getRuntime().maxMemory()) {
      throw new Refusal(problem);
    }
    try {
      return new byte[(int) bytes];
    } catch (OutOfMemoryError full) {
      throw new Refusal(Failure.of(problem, full));
    }
  }

  Outgoing pack(Layout data) {
    return new Outgoing(data);
  }

  /** Blocks. The caller has read the parcel's first long, which is its size. */
  byte[] unpack(long bytes, DataInput rest) throws IOException {
    if (bytes > MAX_ENCLOSED_BYTES) {
      return new Download(node, Capability.decode(rest.readUTF())).toArray();
    }
    var enclosed = new byte[(int) bytes];
    rest.readFully(enclosed);
    return enclosed;
  }
}

package io.parley.internal.serialization;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.BulkRef;
import io.parley.Parley;
import io.parley.StreamRef;
import io.parley.internal.cluster.Control;
import io.parley.internal.cluster.ControlCodec;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.io.NotSerializableException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.serialization.SerializerWithStringManifest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lets Artery carry references and control messages. {@code reference.conf} binds it. It also
 * starts Parley at a node that is told something before its application has called {@link
 * Parley#get}.
 */
public final class ParleySerializer extends SerializerWithStringManifest {
  private static final Logger LOG = LoggerFactory.getLogger(ParleySerializer.class);

  private static final String BULK = "r";
  private static final String STREAM = "s";
  private static final String CONTROL = "c";

  private final ExtendedActorSystem system;
  private final AtomicBoolean called = new AtomicBoolean();

  public ParleySerializer(ExtendedActorSystem system) {
    this.system = system;
  }

  @Override
  public int identifier() {
    return 0x5061726c;
  }

  @Override
  public String manifest(Object message) {
    return message instanceof BulkRef ? BULK : message instanceof StreamRef ? STREAM : CONTROL;
  }

  @Override
  public byte[] toBinary(Object message) {
    return switch (message) {
      case BulkRef ref -> ref.encode().getBytes(UTF_8);
      case StreamRef ref -> ref.encode().getBytes(UTF_8);
      default -> ControlCodec.encode((Control) message);
    };
  }

  @Override
  public Object fromBinary(byte[] bytes, String manifest) throws NotSerializableException {
    try {
      return switch (manifest) {
        case BULK -> BulkRef.decode(new String(bytes, UTF_8));
        case STREAM -> StreamRef.decode(new String(bytes, UTF_8));
        default -> heard(ControlCodec.decode(bytes));
      };
    } catch (IOException | IllegalArgumentException unreadable) {
      throw new NotSerializableException(
          "Parley cannot read a message: " + unreadable.getMessage());
    }
  }

  /** The first call may find no actor yet, but it is repeated. */
  private Control heard(Control message) {
    if (message instanceof Control.Call && !called.getAndSet(true)) {
      Threads.daemon(
          "parley-start",
          () -> {
            try {
              Parley _ = Parley.get(Adapter.toTyped(system));
            } catch (RuntimeException failure) {
              LOG.error(
                  "Another node has told this one something, but Parley cannot start", failure);
            }
          });
    }
    return message;
  }
}

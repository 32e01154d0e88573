package io.parley.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.internal.group.Failure;
import io.parley.internal.host.Contact;
import io.parley.internal.net.ListenAddress;
import io.parley.internal.serialization.ParleySerializer;
import io.parley.internal.wire.Header;
import java.io.IOException;
import java.io.NotSerializableException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(40)
class ControlCodecTest {
  static final Contact CONTACT =
      new Contact(
          -3, Long.MIN_VALUE, "directory", true, new ListenAddress("host", 65535, "token", true));

  private static final NodeId NODE = new NodeId(new Address("pekko", "test", "127.0.0.1", 1), -7);
  private static final Control.Bid BID = new Control.Bid(NODE, "größe", 11, 2, -1, CONTACT);
  private static final List<Control> MESSAGES =
      List.of(
          new Control.Hello(NODE, new Control.Greeting(CONTACT, 3, "was cut off"), 5),
          new Control.Welcome(NODE, new Control.Greeting(CONTACT, 0, "")),
          new Control.Unavailable(NODE, 5, "was restarted"),
          new Control.Closing(NODE),
          new Control.Call(NODE, 3, 2, 1, ByteString.fromString("request")),
          new Control.Working(NODE, 3),
          new Control.Reply(NODE, 3, ByteString.fromString("answer")),
          new Control.Rejection(NODE, 3, Failure.of("no")),
          new Control.DeclaredDead(NODE, "died"),
          new Control.Leaving(NODE, "has shut down"),
          new Control.Stalled(NODE, 2, "AAEC"),
          BID,
          new Control.Propose(NODE, "g", 1, 2),
          new Control.Accept(NODE, "g", 3),
          new Control.Commit(NODE, "g", 4, Collections.nCopies(2, BID)),
          new Control.Acknowledge(NODE, "g", 5),
          new Control.Refuse(NODE, "g", List.of(6L, -7L), "why"));

  @Test
  void everyKindSurvivesARoundTrip() throws IOException {
    for (Control message : MESSAGES) {
      assertThat(ControlCodec.decode(ControlCodec.encode(message))).isEqualTo(message);
    }
  }

  @Test
  void aMessageThatIsCutShortIsRefused() {
    for (Control message : MESSAGES) {
      byte[] whole = ControlCodec.encode(message);
      for (int length = 0; length < whole.length; length++) {
        byte[] start = Arrays.copyOf(whole, length);
        assertThatThrownBy(() -> ControlCodec.decode(start)).isInstanceOf(IOException.class);
      }
    }
  }

  @Test
  void anotherVersionIsRefusedByName() {
    byte[] newer = ControlCodec.encode(BID);
    newer[0]++;
    var serializer = new ParleySerializer(null);
    assertThatThrownBy(() -> serializer.fromBinary(newer, serializer.manifest(BID)))
        .isInstanceOf(NotSerializableException.class)
        .hasMessageContaining(Header.contrastVersion(Header.WIRE_VERSION + 1));
  }
}

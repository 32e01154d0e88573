package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.get;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigFactory;
import io.parley.Buffer;
import io.parley.BulkRef;
import io.parley.Communicator;
import io.parley.Offer;
import io.parley.Op;
import io.parley.Parley;
import io.parley.StreamRef;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.pekko.actor.testkit.typed.javadsl.ActorTestKit;
import org.apache.pekko.actor.testkit.typed.javadsl.TestProbe;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class LocalProviderTest {
  @Test
  void everythingWorksUnderActorTestKit(@TempDir Path directory) throws Exception {
    ActorTestKit kit =
        ActorTestKit.create(
            ConfigFactory.parseString("pekko.actor.typed.extensions = [io.parley.Parley]"));
    try {
      assertThat(kit.system().printTree()).as("as a listed extension").contains("parley");
      Parley parley = Parley.get(kit.system());
      TestProbe<BulkRef> probe = kit.createTestProbe();
      byte[] data = bytes(1 << 20);
      get(parley.tell(probe.ref(), parley.offerOnce(Buffer.of(data), Duration.ofMinutes(1))));
      Path file = directory.resolve("file");
      get(parley.fetch(probe.receiveMessage(), file));
      try (Offer offer = parley.offer(file)) {
        ByteString fetched = get(parley.fetchBytes(offer.ref()));
        assertThat(fetched.toArray()).isEqualTo(data);
        StreamRef stream = parley.offer(Source.single(fetched));
        assertThat(get(parley.source(stream).runWith(Sink.seq(), kit.system())))
            .containsExactly(fetched);
      }
      try (Communicator alone = get(parley.join("alone", 1))) {
        assertThat(alone.allReduce(3L, Op.SUM)).isEqualTo(3);
      }
    } finally {
      kit.shutdownTestKit();
    }
  }
}

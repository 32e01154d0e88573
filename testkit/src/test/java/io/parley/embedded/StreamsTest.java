package io.parley.embedded;

import static io.parley.embedded.Nodes.bytes;
import static io.parley.embedded.Nodes.failureOf;
import static io.parley.embedded.Nodes.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.ParleyException;
import io.parley.Streams;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.pekko.Done;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.SinkQueueWithCancel;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(40)
class StreamsTest {
  private static final ByteString OLD = ByteString.fromString("old");
  private static final ByteString NEW = ByteString.fromString("new");

  private static Nodes nodes;
  private final List<Communicator> pair;

  StreamsTest() throws Exception {
    pair = nodes.group(2);
  }

  @BeforeAll
  static void start() throws Exception {
    nodes = new Nodes(2, "");
  }

  @AfterAll
  static void stop() throws Exception {
    nodes.close();
  }

  @Test
  void elementsOfAnyShapeArriveInOrderApartFromMessages() throws Exception {
    var elements = new ArrayList<ByteString>();
    for (int i = 0; i < 200; i++) {
      ByteString element = ByteString.fromArray(bytes(i % 10 == 9 ? 5000 * i : i));
      elements.add(i % 3 == 1 ? element.concat(OLD).drop(1) : element);
    }
    pair.get(0).send(Buffer.of(new int[] {7}), 1, 0);
    var written = write(Source.from(elements));
    assertThat(get(read(Sink.seq()))).isEqualTo(elements);
    get(written);
    assertThat(pair.get(1).receive(Buffer.of(new int[1]), 0, Communicator.ANY_TAG).count()).isOne();
  }

  @Test
  void aSlowReaderHoldsTheWriterBack() throws Exception {
    var made = new AtomicInteger();
    ByteString element = ByteString.fromArray(bytes(32 << 10));
    var written =
        write(
            Source.repeat(element)
                .map(
                    next -> {
                      made.incrementAndGet();
                      return next;
                    }));
    SinkQueueWithCancel<ByteString> queue = read(Sink.queue());
    assertThat(get(queue.pull())).contains(element);
    Thread.sleep(300);
    // The credit holds 32; the writer's window and the queue's buffer hold 16 each.
    assertThat(made.get()).isLessThan(70);
    for (int i = 0; i < 200; i++) {
      assertThat(get(queue.pull())).contains(element);
    }
    queue.cancel();
    get(written);
  }

  @Test
  void failurePassesBothWays() {
    var written = write(Source.failed(new IOException("no input")));
    failureOf(read(Sink.ignore()))
        .isInstanceOf(ParleyException.class)
        .hasMessageContainingAll("rank 0", "no input");
    failureOf(written).isInstanceOf(IOException.class);

    written = write(Source.repeat(OLD));
    failureOf(
            read(
                Sink.foreach(
                    _ -> {
                      throw new IOException("no room");
                    })))
        .isInstanceOf(IOException.class);
    failureOf(written)
        .isInstanceOf(ParleyException.class)
        .hasMessageContainingAll("rank 1", "no room");
  }

  @Test
  void aCancelledStreamLeavesNothingForTheNextWithItsTag() throws Exception {
    for (int round = 0; round < 10; round++) {
      var written = write(Source.repeat(OLD));
      SinkQueueWithCancel<ByteString> queue = read(Sink.queue());
      assertThat(get(queue.pull())).contains(OLD);
      Thread.sleep(20);
      queue.cancel();
      get(written);

      written = write(Source.single(NEW));
      assertThat(get(read(Sink.seq()))).containsExactly(NEW);
      get(written);
    }
  }

  @Test
  void closingTheWritersCommunicatorFailsBothEnds() throws Exception {
    assertClosingFailsBothEnds(0, Source.repeat(OLD));
  }

  @Test
  void closingTheReadersCommunicatorFailsBothEnds() throws Exception {
    assertClosingFailsBothEnds(1, Source.repeat(OLD));
  }

  @Test
  void closingFailsAnIdleStream() throws Exception {
    assertClosingFailsBothEnds(0, Source.single(OLD).concat(Source.never()));
  }

  private void assertClosingFailsBothEnds(int rank, Source<ByteString, ?> elements)
      throws Exception {
    var written = write(elements);
    var started = new CompletableFuture<Done>();
    var closed = new CompletableFuture<Void>();
    CompletionStage<Done> read =
        read(
            Sink.foreachAsync(
                1,
                _ -> {
                  started.complete(Done.done());
                  return closed;
                }));
    get(started);
    pair.get(rank).close();
    closed.complete(null);
    failureOf(written).hasMessageContaining("closed");
    failureOf(read).hasMessageContaining("closed");
  }

  private CompletionStage<Done> write(Source<ByteString, ?> elements) {
    return elements.runWith(Streams.sink(pair.get(0), 1, 0), nodes.at(0));
  }

  private <T> T read(Sink<ByteString, T> sink) {
    return Streams.source(pair.get(1), 0, 0).runWith(sink, nodes.at(1));
  }
}

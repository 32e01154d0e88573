package io.parley;

import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/**
 * Pekko Streams between two ranks. A sink at one and a source at the other, with the same tag,
 * carry one stream, element for element. Its tag is apart from those of messages, and is free again
 * when both have ended.
 *
 * <p>A slow reader slows the writer: at most {@code parley.credit} bytes and 16 elements are on
 * their way. A failure on either side, or either rank's death, fails the other. Neither method
 * blocks.
 */
public final class Streams {
  private Streams() {}

  /** A source of the elements that the {@link #sink} at rank {@code from} is given. */
  public static Source<ByteString, NotUsed> source(Communicator communicator, int from, int tag) {
    return Source.fromGraph(new StreamReader(communicator.streamEnd(from, tag, false)));
  }

  /**
   * A sink that feeds the {@link #source} at rank {@code to}. Its stage completes when that source
   * has taken everything, or has been cancelled.
   */
  public static Sink<ByteString, CompletionStage<Done>> sink(
      Communicator communicator, int to, int tag) {
    return Sink.fromGraph(new StreamWriter(communicator.streamEnd(to, tag, true)));
  }
}

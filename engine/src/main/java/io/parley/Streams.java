package io.parley;

import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.javadsl.Sink;
import org.apache.pekko.stream.javadsl.Source;
import org.apache.pekko.util.ByteString;

/**
 * Pekko Streams between two ranks. A sink at one and a source at the other, with the same tag,
 * carry one stream, element for element. Its tag is apart from those of messages.
 *
 * <p>A tag carries one stream at a time from one rank to another. A second sink or source fails
 * with an {@link IllegalStateException} if the first is still running two seconds later. Either end
 * may start first, and waits for the other. One that gives up before they have met leaves nothing
 * behind, so the other then waits for the next.
 *
 * <p>A slow reader slows the writer: at most {@code parley.credit} bytes and 16 elements are on
 * their way. Once the ends have met, a failure of either fails the other, as a rank's death always
 * does. Neither method blocks.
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

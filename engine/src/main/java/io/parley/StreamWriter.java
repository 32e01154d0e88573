package io.parley;

import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.NotUsed;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Inlet;
import org.apache.pekko.stream.SinkShape;
import org.apache.pekko.stream.stage.AbstractGraphStageWithMaterializedValue;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.stream.stage.InHandler;
import org.apache.pekko.util.ByteString;

/** The stage behind {@link Streams#sink}. It keeps a few sends under way. */
final class StreamWriter
    extends AbstractGraphStageWithMaterializedValue<SinkShape<ByteString>, CompletionStage<Done>> {
  private final Inlet<ByteString> in = Inlet.create("parley.in");
  private final SinkShape<ByteString> shape = SinkShape.of(in);
  private final StreamEnd end;

  StreamWriter(StreamEnd end) {
    this.end = end;
  }

  @Override
  public SinkShape<ByteString> shape() {
    return shape;
  }

  @Override
  public Pair<GraphStageLogic, CompletionStage<Done>> createLogicAndMaterializedValuePair(
      Attributes attributes) {
    var logic = new Logic();
    return Pair.create(logic, logic.sender.outcome());
  }

  private final class Logic extends GraphStageLogic implements InHandler {
    private final AsyncCallback<NotUsed> wake = createAsyncCallback(_ -> pullOrStop());
    final StreamSender sender = StreamSender.claim(end, () -> wake.invoke(NotUsed.notUsed()));

    Logic() {
      super(shape);
      setHandler(in, this);
    }

    @Override
    public void preStart() {
      // The stage outlasts its upstream, so that stopping the materializer ends an unread stream.
      setKeepGoing(true);
      sender.onStart();
      pullOrStop();
    }

    @Override
    public void onPush() {
      sender.onElement(grab(in));
      pullOrStop();
    }

    @Override
    public void onUpstreamFinish() {
      sender.onUpstreamFinish();
      pullOrStop();
    }

    @Override
    public void onUpstreamFailure(Throwable failure) {
      sender.onUpstreamFailure(failure);
      pullOrStop();
    }

    @Override
    public void postStop() {
      sender.onStageStopped();
    }

    private void pullOrStop() {
      if (sender.hasEnded()) {
        Throwable failure = sender.failure();
        if (failure == null) {
          completeStage();
        } else {
          failStage(failure);
        }
      } else if (!hasBeenPulled(in) && !isClosed(in) && !isAvailable(in) && sender.hasRoom()) {
        pull(in);
      }
    }
  }
}

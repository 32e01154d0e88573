package io.parley;

import org.apache.pekko.NotUsed;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.SourceShape;
import org.apache.pekko.stream.SubscriptionWithCancelException;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStage;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.stream.stage.OutHandler;
import org.apache.pekko.util.ByteString;

/** The stage behind {@link Streams#source}. It receives one element for each that is asked for. */
final class StreamReader extends GraphStage<SourceShape<ByteString>> {
  private final Outlet<ByteString> out = Outlet.create("parley.out");
  private final SourceShape<ByteString> shape = SourceShape.of(out);
  private final StreamEnd end;

  StreamReader(StreamEnd end) {
    this.end = end;
  }

  @Override
  public SourceShape<ByteString> shape() {
    return shape;
  }

  @Override
  public GraphStageLogic createLogic(Attributes attributes) {
    return new Logic();
  }

  private final class Logic extends GraphStageLogic implements OutHandler {
    private final AsyncCallback<NotUsed> wake = createAsyncCallback(_ -> onWake());
    private final StreamReceiver receiver =
        StreamReceiver.claim(end, () -> wake.invoke(NotUsed.notUsed()));

    Logic() {
      super(shape);
      setHandler(out, this);
    }

    @Override
    public void preStart() {
      receiver.onStart();
    }

    @Override
    public void onPull() {
      deliver();
    }

    @Override
    public void onDownstreamFinish(Throwable why) {
      receiver.stop(
          why instanceof SubscriptionWithCancelException.NonFailureCancellation ? null : why);
      completeStage();
    }

    @Override
    public void postStop() {
      receiver.stop(new IllegalStateException("its materializer stopped"));
    }

    private void onWake() {
      receiver.pair();
      deliver();
    }

    private void deliver() {
      ByteString element = isAvailable(out) ? receiver.poll() : null;
      if (element != null) {
        push(out, element);
      } else if (receiver.stopIfEnded()) {
        Throwable failure = receiver.failure();
        if (failure == null) {
          completeStage();
        } else {
          failStage(failure);
        }
      }
    }
  }
}

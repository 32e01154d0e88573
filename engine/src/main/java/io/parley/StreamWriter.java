package io.parley;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.Done;
import org.apache.pekko.japi.Pair;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Inlet;
import org.apache.pekko.stream.SinkShape;
import org.apache.pekko.stream.stage.AbstractGraphStageWithMaterializedValue;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.stream.stage.InHandler;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/** The stage behind {@link Streams#sink}. It keeps a few sends under way. */
final class StreamWriter
    extends AbstractGraphStageWithMaterializedValue<SinkShape<ByteString>, CompletionStage<Done>> {
  private static final int WINDOW = 16;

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
    return Pair.create(logic, logic.outcome);
  }

  private final class Logic extends GraphStageLogic implements InHandler {
    final CompletableFuture<Done> outcome = new CompletableFuture<>();
    private final AsyncCallback<Runnable> inStage = createAsyncCallback(Runnable::run);

    /** Completes with the reader's last message. */
    private final CompletableFuture<Done> answer = new CompletableFuture<>();

    private int underWay;
    private @Nullable Throwable cause = new IllegalStateException("its materializer stopped");

    Logic() {
      super(shape);
      setHandler(in, this);
    }

    @Override
    public void preStart() {
      CompletionStage<?> _ =
          end.receive()
              .whenComplete(
                  (last, broken) -> {
                    Throwable failure = last != null ? last.failure() : Outcomes.unwrap(broken);
                    boolean _ =
                        failure == null
                            ? answer.complete(Done.done())
                            : answer.completeExceptionally(failure);
                    inStage.invoke(() -> stop(failure));
                  });
      pull(in);
    }

    @Override
    public void onPush() {
      underWay++;
      CompletionStage<?> _ =
          end.send(grab(in)).whenComplete((_, failure) -> inStage.invoke(() -> sent(failure)));
      pullIfRoom();
    }

    @Override
    public void onUpstreamFinish() {
      stop(null);
    }

    @Override
    public void onUpstreamFailure(Throwable failure) {
      stop(failure);
    }

    @Override
    public void postStop() {
      CompletionStage<?> _ = end.sendLast(cause);
      if (cause != null) {
        outcome.completeExceptionally(cause);
      }
      CompletionStage<?> _ =
          answer.whenComplete(
              (done, failure) -> {
                boolean _ =
                    failure == null
                        ? outcome.complete(done)
                        : outcome.completeExceptionally(failure);
              });
    }

    private void sent(@Nullable Throwable failure) {
      underWay--;
      if (failure == null) {
        pullIfRoom();
      } else {
        stop(Outcomes.unwrap(failure));
      }
    }

    private void pullIfRoom() {
      if (underWay < WINDOW && !hasBeenPulled(in) && !isClosed(in)) {
        pull(in);
      }
    }

    private void stop(@Nullable Throwable failure) {
      cause = failure;
      if (failure == null) {
        completeStage();
      } else {
        failStage(failure);
      }
    }
  }
}

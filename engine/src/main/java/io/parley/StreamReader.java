package io.parley;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.pekko.stream.Attributes;
import org.apache.pekko.stream.Outlet;
import org.apache.pekko.stream.SourceShape;
import org.apache.pekko.stream.SubscriptionWithCancelException;
import org.apache.pekko.stream.stage.AsyncCallback;
import org.apache.pekko.stream.stage.GraphStage;
import org.apache.pekko.stream.stage.GraphStageLogic;
import org.apache.pekko.stream.stage.OutHandler;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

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
    private final AsyncCallback<Runnable> inStage = createAsyncCallback(Runnable::run);
    private CompletionStage<StreamEnd.Item> latest =
        CompletableFuture.completedFuture(new StreamEnd.Item(ByteString.emptyByteString(), null));
    private @Nullable Throwable cause = new IllegalStateException("its materializer stopped");

    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private CompletionStage<Void> turn = CompletableFuture.completedFuture(null);

    Logic() {
      super(shape);
      setHandler(out, this);
    }

    @Override
    public void preStart() {
      turn = end.takeTurn(done);
    }

    @Override
    public void onPull() {
      latest = turn.thenCompose(_ -> end.receive());
      CompletionStage<?> _ =
          latest.whenComplete((item, failure) -> inStage.invoke(() -> take(item, failure)));
    }

    @Override
    public void onDownstreamFinish(Throwable why) {
      cause = why instanceof SubscriptionWithCancelException.NonFailureCancellation ? null : why;
      completeStage();
    }

    @Override
    public void postStop() {
      CompletionStage<?> _ =
          turn.thenRun(
              () -> {
                CompletionStage<?> _ = end.sendLast(cause);
                drainAfter(latest);
              });
    }

    private void take(StreamEnd.@Nullable Item item, @Nullable Throwable broken) {
      if (item != null && item.element() != null) {
        push(out, item.element());
        return;
      }
      cause = item != null ? item.failure() : Outcomes.unwrap(requireNonNull(broken));
      if (cause == null) {
        completeStage();
      } else {
        failStage(cause);
      }
    }

    /** Elements that were on their way must not reach the next stream with this tag. */
    private void drainAfter(CompletionStage<StreamEnd.Item> previous) {
      CompletionStage<?> _ =
          previous.whenCompleteAsync(
              (item, _) -> {
                if (item != null && item.element() != null) {
                  drainAfter(end.receive());
                } else {
                  done.complete(null);
                }
              },
              end.endpoint().driver()::callBack);
    }
  }
}

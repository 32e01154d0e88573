package io.parley.internal.window;

import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.remote.Route;
import io.parley.internal.remote.Walk;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import io.parley.internal.request.PeerOperation;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** One order from this rank. It ends once the target has carried it out and the buffer is free. */
public final class WindowOperation extends Operation {
  final Order order;
  final Layout data;

  /** Where the answer's data goes. */
  final Layout result;

  private final Origin origin;
  private @Nullable PeerOperation transfer;
  private @Nullable Walk walk;
  private boolean answered;
  private @Nullable Failure problem;

  /** Why a direct move failed, until the target's answer shows that it was not by its death. */
  private @Nullable Failure suspicion;

  WindowOperation(Origin origin, Order order, Layout data, Layout result) {
    this.origin = origin;
    this.order = order;
    this.data = data;
    this.result = result;
  }

  @Override
  public void start() {
    origin.submit(this);
  }

  @Override
  public boolean cancel() {
    return false;
  }

  /** Only a wait for a lock can last; the rest end by themselves. */
  @Override
  public void abandon() {
    if (!hasEnded()
        && (order.verb() == Order.Verb.LOCK || order.verb() == Order.Verb.LOCK_SHARED)) {
      origin.operation(Order.Verb.UNLOCK).start();
      fail(Failure.CANCELLED);
    }
  }

  @Override
  public String describe() {
    return order.verb().name().toLowerCase(Locale.ROOT).replace('_', ' ')
        + " at rank "
        + origin.rank;
  }

  /** Straight to or from the target's memory. Returns false if this side cannot be registered. */
  boolean moveDirectly(Route route, RemoteSegments segments) {
    boolean getting = order.verb() == Order.Verb.GET;
    var direction = getting ? Walk.Direction.GET : Walk.Direction.PUT;
    Messenger messenger = origin.context.messenger();
    walk =
        messenger
            .oneSided()
            .start(
                new Walk.Plan(
                    direction, route, getting ? result : data, segments, order.position()),
                trouble -> {
                  walk = null;
                  messenger.counters().countMoved(direction, trouble == null ? order.length() : 0);
                  moved(trouble);
                });
    return walk != null;
  }

  void sendOrder() {
    WindowContext context = origin.context;
    if (order.isInline()) {
      try {
        context.notify(origin.rank, order.encode(data.toArray()));
      } catch (IllegalStateException _) {
        answer(Failure.of(Layout.CLOSED_ARENA));
      }
      return;
    }
    context.notify(origin.rank, order.encode(0));
    PeerOperation started =
        order.verb() == Order.Verb.GET
            ? context.receive(result, origin.rank, order)
            : context.send(data, origin.rank, order);
    transfer = started;
    started.listen(_ -> transferEnded(started.failure()));
    started.start();
  }

  void answered(byte[] answer) {
    try {
      if (order.isInline() && answer.length == result.bytes()) {
        Layout.of(answer).copyTo(result);
      }
      answer(suspicion);
    } catch (IllegalStateException _) {
      answer(Failure.of(Layout.CLOSED_ARENA));
    }
  }

  /** No other answer will come. */
  void fail(Failure why) {
    answer(why);
    if (walk != null) {
      walk.stop(why.message());
    }
    boolean _ = transfer != null && transfer.cancel();
  }

  private void moved(@Nullable String trouble) {
    if (trouble == null || answered) {
      answer(null);
    } else {
      suspicion = Failure.of(trouble);
      origin.context.notify(origin.rank, Order.of(Order.Verb.GET, order.id()).encode(0));
    }
  }

  private void answer(@Nullable Failure failure) {
    answered = true;
    problem = problem == null ? failure : problem;
    endIfFree();
  }

  private void transferEnded(@Nullable Failure failure) {
    transfer = null;
    // The target's side of a get may succeed, and say so, before this side fails.
    problem = problem == null ? failure : problem;
    if (failure != null && !answered) {
      origin.context.notify(origin.rank, Order.of(Order.Verb.CANCEL, order.id()).encode(0));
    }
    endIfFree();
  }

  private void endIfFree() {
    if (answered && transfer == null && walk == null && !hasEnded()) {
      problem = problem == null ? null : origin.causeOf(problem);
      origin.retire(this, problem);
      end(problem);
    }
  }
}

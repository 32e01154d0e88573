package io.parley.internal.cluster;

import io.parley.internal.group.Failure;
import java.util.Collection;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;

/**
 * Carries out other nodes' {@link Calls}, each once and in its lane's order. One thread at a time.
 */
final class Answers {
  private static final class Caller {
    /** Kept until the caller waits for none so old, since it may not have had the reply. */
    final NavigableMap<Long, CompletableFuture<Control>> replies = new TreeMap<>();

    long oldest;

    /** Calls that it gave up while they ran, and that must not overtake its later ones. */
    CompletableFuture<?> givenUp = CompletableFuture.completedFuture(null);
  }

  private final NodeId self;
  private final BiFunction<NodeId, ByteString, ByteString> handler;
  private final BiConsumer<Address, Control> tell;
  private final Executor threads;
  private final Map<NodeId, Caller> callers = new Recent<>(Verdicts.REMEMBERED);

  /** Both functions run on {@code threads} too. */
  Answers(
      NodeId self,
      BiFunction<NodeId, ByteString, ByteString> handler,
      BiConsumer<Address, Control> tell,
      Executor threads) {
    this.self = self;
    this.handler = handler;
    this.tell = tell;
    this.threads = threads;
  }

  void receive(Control.Call call) {
    Caller caller = callers.computeIfAbsent(call.from(), _ -> new Caller());
    forgetBefore(call.oldest(), caller);
    Address replyTo = call.from().address();
    CompletableFuture<Control> known = caller.replies.get(call.id());
    if (known != null) {
      tell.accept(replyTo, known.getNow(new Control.Working(self, call.id())));
      return;
    }
    CompletableFuture<?> turn =
        call.after() < Math.max(1, caller.oldest)
            ? caller.givenUp
            : caller.replies.get(call.after());
    // Without the call before it, this one is dropped. Both will be repeated, in order.
    if (turn != null && call.id() >= caller.oldest) {
      CompletableFuture<Control> reply = turn.thenApplyAsync(_ -> carryOut(call), threads);
      caller.replies.put(call.id(), reply);
      CompletableFuture<?> _ = reply.thenAccept(done -> tell.accept(replyTo, done));
    }
  }

  /** For a node that has gone for good. */
  void forget(NodeId node) {
    callers.remove(node);
  }

  private static void forgetBefore(long oldest, Caller caller) {
    caller.oldest = Math.max(caller.oldest, oldest);
    Collection<CompletableFuture<Control>> old = caller.replies.headMap(oldest).values();
    for (CompletableFuture<Control> reply : old) {
      if (!reply.isDone()) {
        caller.givenUp = CompletableFuture.allOf(caller.givenUp, reply);
      }
    }
    old.clear();
  }

  private Control carryOut(Control.Call call) {
    try {
      return new Control.Reply(self, call.id(), handler.apply(call.from(), call.request()));
    } catch (RuntimeException | Error failure) {
      Failure why =
          failure instanceof Refusal refusal ? refusal.failure : Failure.of(failure.toString());
      return new Control.Rejection(
          self, call.id(), new Failure(why.kind(), -1, "at " + self + ", " + why.message()));
    }
  }
}

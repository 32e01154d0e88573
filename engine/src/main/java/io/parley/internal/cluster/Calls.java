package io.parley.internal.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.pekko.actor.Address;
import org.apache.pekko.util.ByteString;
import org.jspecify.annotations.Nullable;

/**
 * This node's calls to others, with no clock or actor of its own. Each is repeated until it has its
 * reply, and {@link Answers} carries it out once.
 */
final class Calls {
  private static final int TICKS_PER_REPEAT = 4;

  /** For an address whose last node has a verdict. A new life may have begun there. */
  private static final long SHORT_PATIENCE_NS = 3_000_000_000L;

  /** Calls of one {@code lane} are carried out one after the other. */
  record Request(Address to, Object lane, ByteString bytes, CompletableFuture<ByteString> answer)
      implements ControlActor.Command {}

  private static final class Pending {
    final Request request;
    final long after;
    boolean acknowledged;
    int ticks;

    Pending(Request request, long after) {
      this.request = request;
      this.after = after;
    }
  }

  private static final class Callee {
    final NavigableMap<Long, Pending> pending = new TreeMap<>();
    final Map<Object, Long> lastInLane = new HashMap<>();
    @Nullable NodeId answering;
    long silentNs;
  }

  private final NodeId self;
  private final long timeoutNs;
  private final BiConsumer<Address, Control> tell;
  private final Map<Address, Callee> callees = new HashMap<>();
  private long lastId;

  Calls(NodeId self, Duration timeout, BiConsumer<Address, Control> tell) {
    this.self = self;
    this.timeoutNs = timeout.toNanos();
    this.tell = tell;
  }

  void start(Request request) {
    Callee callee = callees.computeIfAbsent(request.to, _ -> new Callee());
    long id = ++lastId;
    var call =
        new Pending(request, requireNonNullElse(callee.lastInLane.put(request.lane, id), 0L));
    callee.pending.put(id, call);
    send(callee, id, call);
  }

  /** With no {@code outcome}, the call has only been acknowledged. */
  void hear(NodeId from, long id, @Nullable Consumer<CompletableFuture<ByteString>> outcome) {
    Callee callee = callees.get(from.address());
    Pending call = callee == null ? null : callee.pending.get(id);
    if (callee == null || call == null) {
      return;
    }
    callee.answering = from;
    callee.silentNs = 0;
    call.acknowledged = true;
    if (outcome != null) {
      callee.pending.remove(id);
      callee.lastInLane.remove(call.request.lane, id);
      if (callee.pending.isEmpty()) {
        callees.remove(from.address());
      }
      outcome.accept(call.request.answer);
    }
  }

  /** {@code verdicts} gives the latest on any node at an address. */
  void tick(long tickNs, Function<Address, Verdicts.@Nullable Verdict> verdicts) {
    for (Address address : List.copyOf(callees.keySet())) {
      Callee callee = requireNonNull(callees.get(address));
      callee.silentNs += tickNs;
      Verdicts.Verdict verdict =
          callee.answering == null && callee.silentNs > SHORT_PATIENCE_NS
              ? verdicts.apply(address)
              : null;
      if (verdict != null) {
        giveUp(address, verdict.cause());
      } else if (callee.silentNs > timeoutNs) {
        giveUp(
            address,
            "did not answer for %s ms (parley.peer-timeout); it needs parley-engine on its class path"
                .formatted(timeoutNs / 1_000_000));
      } else {
        repeat(callee);
      }
    }
  }

  void lost(Verdicts.Verdict verdict) {
    Callee callee = callees.get(verdict.node().address());
    if (callee != null && verdict.node().equals(callee.answering)) {
      giveUp(verdict.node().address(), verdict.cause());
    }
  }

  private void repeat(Callee callee) {
    callee.pending.forEach(
        (id, call) -> {
          // The oldest is repeated at every tick, and its acknowledgement shows that the node
          // lives.
          if (++call.ticks % TICKS_PER_REPEAT == 0
              || id.equals(callee.pending.firstKey())
              || (!call.acknowledged && call.ticks == 1)) {
            send(callee, id, call);
          }
        });
  }

  private void send(Callee callee, long id, Pending call) {
    long after = callee.pending.containsKey(call.after) ? call.after : 0;
    tell.accept(
        call.request.to,
        new Control.Call(self, id, after, callee.pending.firstKey(), call.request.bytes));
  }

  private void giveUp(Address address, String cause) {
    Refusal why = Refusal.peerFailed("its node (" + address + ") " + cause);
    requireNonNull(callees.remove(address))
        .pending
        .values()
        .forEach(call -> call.request.answer.completeExceptionally(why));
  }
}

package io.parley.internal.remote;

import io.parley.internal.layout.Layout;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves bytes between a local layout and a peer's segments, which may be cut differently: one
 * transfer for each overlap, as tokens allow. It ends when the last transfer in flight has.
 */
public final class Walk {
  /** Which way the bytes go. */
  public enum Direction {
    GET,
    PUT
  }

  /** What to move: all of {@code local}, from or to the peer's bytes after {@code remoteStart}. */
  public record Plan(
      Direction direction, Route route, Layout local, RemoteSegments remote, long remoteStart) {}

  private final OneSided owner;
  private final Plan plan;

  /** Null when the local bytes pass through staging buffers. */
  private final @Nullable RegisteredLayout registered;

  private final Consumer<@Nullable String> onEnd;
  private long position;
  private int localIndex;
  private long localOffset;
  private int remoteIndex;
  private long remoteOffset;
  private int inFlight;
  private @Nullable String problem;

  Walk(
      OneSided owner,
      Plan plan,
      @Nullable RegisteredLayout registered,
      Consumer<@Nullable String> onEnd) {
    this.owner = owner;
    this.plan = plan;
    this.registered = registered;
    this.onEnd = onEnd;
    this.remoteOffset = plan.remoteStart;
  }

  /** Issues nothing more. The walk still reports its end, once nothing is in flight. */
  public void stop(String why) {
    if (problem == null && (inFlight > 0 || !isIssued())) {
      problem = why;
      owner.tokens.unpark(this);
      endIfIdle();
    }
  }

  boolean isIssued() {
    return position == plan.local.bytes();
  }

  void issue(Tokens.Token token) {
    List<RemoteSegments.Segment> segments = plan.remote.segments();
    while (remoteOffset >= segments.get(remoteIndex).bytes()) {
      remoteOffset -= segments.get(remoteIndex++).bytes();
    }
    RemoteSegments.Segment remote = segments.get(remoteIndex);
    RemotePeer peer = plan.route.peer();
    long limit = Math.min(plan.local.bytes() - position, peer.maxTransferBytes());
    token.walk = this;
    token.position = position;
    token.key = remote.key();
    token.address = remote.address() + remoteOffset;
    inFlight++;
    try {
      long bytes = bindLocal(token, Math.min(limit, remote.bytes() - remoteOffset));
      position += bytes;
      remoteOffset += bytes;
      switch (plan.direction) {
        case GET -> peer.get(token);
        case PUT -> peer.put(token);
      }
    } catch (RemoteMemoryException failure) {
      ended(token, String.valueOf(failure.getMessage()));
    } catch (IllegalStateException _) {
      ended(token, Layout.CLOSED_ARENA);
    }
  }

  void ended(Tokens.Token token, @Nullable String transferProblem) {
    if (transferProblem == null && problem == null && token.destination != null) {
      try {
        token.destination.unpack(token.position, token.local.byteSize(), token.local, 0);
      } catch (IllegalStateException _) {
        transferProblem = Layout.CLOSED_ARENA;
      }
    }
    if (transferProblem != null) {
      stop(transferProblem);
    }
    inFlight--;
    owner.endedTransfers++;
    owner.tokens.giveBack(token);
    endIfIdle();
  }

  /** Points the token at the next local bytes, and returns how many. */
  private long bindLocal(Tokens.Token token, long limit) throws RemoteMemoryException {
    if (registered == null) {
      Tokens.Staging staging = token.staging(plan.route.memory(), owner.limits.stagingBytes());
      token.local = staging.buffer().asSlice(0, Math.min(limit, owner.limits.stagingBytes()));
      token.registration = staging.registration();
      if (plan.direction == Direction.PUT) {
        plan.local.pack(position, token.local.byteSize(), token.local, 0);
      } else {
        token.destination = plan.local;
      }
      return token.local.byteSize();
    }
    if (localOffset == registered.segment(localIndex).byteSize()) {
      localIndex++;
      localOffset = 0;
    }
    MemorySegment segment = registered.segment(localIndex);
    long bytes = Math.min(limit, segment.byteSize() - localOffset);
    token.local = segment.asSlice(localOffset, bytes);
    token.registration = registered.registration(localIndex);
    localOffset += bytes;
    return bytes;
  }

  private void endIfIdle() {
    if (inFlight == 0 && (problem != null || isIssued())) {
      if (registered != null) {
        problem = problem == null && !registered.isAlive() ? Layout.CLOSED_ARENA : problem;
        registered.release();
      }
      onEnd.accept(problem);
    }
  }
}

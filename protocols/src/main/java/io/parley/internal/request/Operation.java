package io.parley.internal.request;

import io.parley.internal.group.Failure;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Something that a caller can wait for. It ends once; any thread may ask whether it has. */
public abstract class Operation {
  private static final VarHandle ENDED = endedHandle();

  /** Is told, under the lock, when an operation ends or meets an obstacle. */
  @FunctionalInterface
  public interface Listener {
    void settled(Operation operation);
  }

  @SuppressWarnings("unused") // Through ENDED.
  private boolean ended;

  private @Nullable Failure failure;
  private volatile @Nullable Failure obstacle;
  private @Nullable Listener listener;
  private @Nullable List<Listener> moreListeners;

  /** Begins the work. May end it too. */
  public abstract void start();

  /** Returns whether it is cancelled now. If not, it may still end as cancelled later. */
  public abstract boolean cancel();

  /** Nobody will wait for it, so it should end soon, even at a cost to other ranks. */
  public void abandon() {
    boolean _ = cancel();
  }

  /** The sends, receives and probes that it is waiting for now. */
  public List<PeerOperation> awaited() {
    return List.of();
  }

  /** As in "receive from rank 2 with tag 7". */
  public abstract String describe();

  public final boolean hasEnded() {
    return (boolean) ENDED.getAcquire(this);
  }

  /** Whether there is something to tell a waiter. */
  public final boolean isSettled() {
    return hasEnded() || obstacle != null;
  }

  /** Why it ended badly or, while it is pending, why it may never end. */
  public final @Nullable Failure failure() {
    return hasEnded() ? failure : obstacle;
  }

  public final void listen(Listener added) {
    if (listener == null) {
      listener = added;
    } else {
      moreListeners = moreListeners == null ? new ArrayList<>() : moreListeners;
      moreListeners.add(added);
    }
  }

  public final void unlisten(Listener removed) {
    if (listener == removed) {
      listener = null;
    } else if (moreListeners != null) {
      moreListeners.remove(removed);
    }
  }

  protected final void end(@Nullable Failure outcome) {
    if (hasEnded()) {
      throw new IllegalStateException(describe() + " ended twice");
    }
    failure = outcome;
    ENDED.setRelease(this, true);
    tellListeners();
  }

  /** For an operation that succeeded, and to which nothing else refers. */
  final void renew() {
    ENDED.set(this, false);
  }

  /** Null lifts the obstacle. */
  void obstruct(@Nullable Failure why) {
    boolean raised = obstacle == null && why != null;
    obstacle = why;
    if (raised) {
      tellListeners();
    }
  }

  private void tellListeners() {
    if (listener != null) {
      listener.settled(this);
    }
    if (moreListeners != null) {
      List.copyOf(moreListeners).forEach(other -> other.settled(this));
    }
  }

  private static VarHandle endedHandle() {
    try {
      return MethodHandles.lookup().findVarHandle(Operation.class, "ended", boolean.class);
    } catch (ReflectiveOperationException impossible) {
      throw new LinkageError("Operation.ended", impossible);
    }
  }
}

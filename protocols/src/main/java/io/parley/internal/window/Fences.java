package io.parley.internal.window;

import io.parley.internal.collective.Collectives;
import io.parley.internal.collective.Kind;
import io.parley.internal.collective.Movements;
import io.parley.internal.group.Failure;
import io.parley.internal.request.Operation;
import org.jspecify.annotations.Nullable;

/**
 * The barriers of a window's fences and of its closing. When a rank abandons the window, those that
 * it had passed still end well everywhere, and the later ones fail.
 */
public final class Fences {
  @Nullable Failure lastFailure;
  private final Collectives collectives;
  private long made;
  private long passed;
  private long lastPossible = Long.MAX_VALUE;
  private @Nullable Failure abandonment;

  public Fences(Collectives collectives) {
    this.collectives = collectives;
  }

  /** The next barrier, not yet started. */
  public Operation next(Kind kind) {
    made++;
    failIfImpossible();
    Operation barrier = new Movements(collectives).barrier(kind);
    barrier.listen(
        _ -> {
          lastFailure = barrier.failure();
          passed += lastFailure == null ? 1 : 0;
        });
    return barrier;
  }

  public void close() {
    collectives.close(() -> {});
  }

  long passed() {
    return passed;
  }

  /** A rank has left after passing so many. */
  void stopAfter(long count, Failure why) {
    lastPossible = Math.min(lastPossible, count);
    abandonment = abandonment == null ? why : abandonment;
    failIfImpossible();
  }

  private void failIfImpossible() {
    if (abandonment != null && made > lastPossible) {
      collectives.failAll(abandonment);
    }
  }
}

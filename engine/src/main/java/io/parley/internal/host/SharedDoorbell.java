package io.parley.internal.host;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.parley.internal.link.Doorbell;
import io.parley.internal.linux.Futex;
import io.parley.internal.linux.Libc;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * A doorbell in a word that processes share. Without futexes, the sleeper looks at it now and then.
 */
final class SharedDoorbell implements Doorbell {
  private static final VarHandle WORD = JAVA_INT.varHandle();
  private static final boolean FUTEXES = Libc.isAvailable();
  private static final long POLL_NS = 1_000_000;
  private static final int ARMED = 1;

  private final MemorySegment word;

  SharedDoorbell(MemorySegment word) {
    this.word = word;
  }

  @Override
  public void ring() {
    if (isArmed() && WORD.compareAndSet(word, 0L, ARMED, 0) && FUTEXES) {
      Futex.wakeAll(word);
    }
  }

  @Override
  public void arm() {
    WORD.setVolatile(word, 0L, ARMED);
  }

  @Override
  public boolean sleep(long timeoutNs) {
    if (FUTEXES) {
      Futex.await(word, ARMED, timeoutNs);
    } else if (isArmed()) {
      LockSupport.parkNanos(Math.min(timeoutNs, POLL_NS));
    }
    return !isArmed();
  }

  private boolean isArmed() {
    // Every frame asks. In a program with several kinds of segment, the handle makes virtual calls.
    boolean armed = word.get(JAVA_INT, 0) == ARMED;
    VarHandle.acquireFence();
    return armed;
  }
}

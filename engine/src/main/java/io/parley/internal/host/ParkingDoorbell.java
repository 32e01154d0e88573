package io.parley.internal.host;

import io.parley.internal.link.Doorbell;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A doorbell between threads of one JVM. */
final class ParkingDoorbell implements Doorbell {
  private final AtomicReference<@Nullable Thread> sleeper = new AtomicReference<>();

  @Override
  public void ring() {
    if (sleeper.get() != null) {
      LockSupport.unpark(sleeper.getAndSet(null));
    }
  }

  @Override
  public void arm() {
    sleeper.set(Thread.currentThread());
  }

  @Override
  public boolean sleep(long timeoutNs) {
    if (sleeper.get() != null) {
      LockSupport.parkNanos(timeoutNs);
    }
    return sleeper.get() == null;
  }
}

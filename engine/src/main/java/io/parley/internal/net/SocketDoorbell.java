package io.parley.internal.net;

import io.parley.internal.link.Doorbell;
import io.parley.internal.util.Threads;
import java.io.IOException;
import java.nio.channels.CancelledKeyException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** A doorbell that sockets ring too. While its endpoint sleeps, a thread watches them. */
final class SocketDoorbell implements Doorbell, AutoCloseable {
  /** A sleep this short is over before the watcher would have woken. */
  private static final long UNWATCHED_NS = 100_000;

  private final Doorbell bell;
  private final Supplier<List<SelectableChannel>> sockets;
  private final Selector selector = Selector.open();
  private final AtomicReference<@Nullable List<SelectableChannel>> toWatch =
      new AtomicReference<>();
  private final Thread watcher =
      Thread.ofPlatform().name("parley-sockets").daemon().unstarted(this::watch);
  private List<SelectableChannel> armedWith = List.of();

  /** {@code sockets} is asked as the bell is armed. */
  SocketDoorbell(Doorbell bell, Supplier<List<SelectableChannel>> sockets) throws IOException {
    this.bell = bell;
    this.sockets = sockets;
  }

  @Override
  public void ring() {
    bell.ring();
  }

  @Override
  public void arm() {
    armedWith = sockets.get();
    bell.arm();
  }

  @Override
  public boolean sleep(long timeoutNs) {
    if (timeoutNs <= UNWATCHED_NS || armedWith.isEmpty()) {
      return bell.sleep(timeoutNs);
    }
    if (watcher.getState() == Thread.State.NEW) {
      watcher.start();
    }
    toWatch.set(armedWith);
    selector.wakeup();
    try {
      return bell.sleep(timeoutNs);
    } finally {
      // Watched sockets are slower, and do not close at once.
      toWatch.set(List.of());
      selector.wakeup();
    }
  }

  /** After the last sleep. */
  @Override
  public void close() {
    CloseHelper.quietClose(selector);
    Threads.joinUninterruptibly(watcher);
  }

  private void watch() {
    try {
      while (true) {
        try {
          watchOnce();
        } catch (OutOfMemoryError _) {
          // The program may recover from a full heap. The sleeper then says again what to watch.
          bell.ring();
        }
      }
    } catch (ClosedSelectorException | IOException _) {
      // The endpoint is closing. If not, it still wakes at each timeout.
    }
  }

  private void watchOnce() throws IOException {
    List<SelectableChannel> wanted = toWatch.getAndSet(null);
    if (wanted != null) {
      watchOnly(wanted);
    } else if (selector.select(_ -> {}) > 0) {
      watchOnly(List.of());
      bell.ring();
    }
  }

  private void watchOnly(List<SelectableChannel> wanted) throws IOException {
    selector.keys().forEach(SelectionKey::cancel);
    selector.selectNow();
    for (SelectableChannel socket : wanted) {
      try {
        socket.register(selector, SelectionKey.OP_READ);
      } catch (ClosedChannelException | CancelledKeyException _) {
        // Its link has just closed.
      }
    }
  }
}

package io.parley.internal.runtime;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import io.parley.internal.actor.RootActor;
import io.parley.internal.util.Threads;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.DispatcherSelector;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.jspecify.annotations.Nullable;

/** Gives each endpoint a dispatcher and a root actor in an actor system. */
public final class ActorHost {
  /** How many messages a mailbox of a real rank handles in its turn. */
  public static final int THROUGHPUT = 64;

  private static final AtomicLong NAMES = new AtomicLong();

  private final ActorSystem system;
  private final int throughput;

  /** Pekko cannot forget a dispatcher, so they are reused. */
  private final Queue<CallerDrivenDispatcher> idle = new ConcurrentLinkedQueue<>();

  /** One endpoint's actors. */
  public final class ActorTree implements AutoCloseable {
    private final CallerDrivenDispatcher dispatcher;
    private final ActorRef<RootActor.Command> root;
    private boolean running;

    private ActorTree(CallerDrivenDispatcher dispatcher) {
      this.dispatcher = dispatcher;
      Behavior<RootActor.Command> behavior =
          RootActor.create(() -> running = true, () -> running = false);
      var props = Adapter.props(() -> behavior, DispatcherSelector.fromConfig(dispatcher.id));
      this.root =
          Adapter.toTyped(
              ((ExtendedActorSystem) system)
                  .systemActorOf(props, "parley-endpoint-" + NAMES.incrementAndGet()));
      root.tell(new RootActor.Start());
      drainUntil(true);
    }

    public ActorRef<RootActor.Command> root() {
      return root;
    }

    public Mailboxes mailboxes() {
      return dispatcher.mailboxes;
    }

    /** Stops the actors. Nobody may drive the mailboxes during or after this. */
    @Override
    public void close() {
      root.tell(new RootActor.Stop());
      drainUntil(false);
      mailboxes().whenReady(() -> {});
      idle.add(dispatcher);
    }

    /** The system's guardian, on a thread of its own, has a hand in starting the root. */
    private void drainUntil(boolean wanted) {
      for (mailboxes().drain(); running != wanted; mailboxes().drain()) {
        if (system.whenTerminated().isCompleted()) {
          throw new IllegalStateException("the actor system has terminated");
        }
        LockSupport.parkNanos(20_000);
      }
    }
  }

  /** {@code throughput} is how many messages a mailbox handles before the next has its turn. */
  public ActorHost(ActorSystem system, int throughput) {
    this.system = system;
    this.throughput = throughput;
  }

  /** For endpoints outside an application's own actor system. */
  public static ActorHost standalone() {
    return Standalone.host();
  }

  /**
   * The system behind {@link #standalone}. It has only daemon threads, and lasts as long as the
   * JVM.
   */
  public static ActorSystem standaloneSystem() {
    return Standalone.host().system;
  }

  /** For an actor system of Parley's own: silent, and no hindrance to the JVM's exit. */
  public static Config quietConfig() {
    return ConfigFactory.parseString(Standalone.CONFIG)
        .withFallback(ConfigFactory.defaultReference(ActorHost.class.getClassLoader()));
  }

  /** What makes any configuration that of a local, silent system, in which no actor has a timer. */
  public static Config idleOverrides() {
    // Each tick allocates, and on a full heap would end the system.
    return ConfigFactory.parseString(Standalone.CONFIG + "pekko.scheduler.tick-duration = 10000d");
  }

  public ActorTree admit() {
    CallerDrivenDispatcher dispatcher = idle.poll();
    if (dispatcher == null) {
      dispatcher =
          new CallerDrivenDispatcher(
              system, "parley-dispatcher-" + NAMES.incrementAndGet(), throughput);
      system.dispatchers().registerConfigurator(dispatcher.id, dispatcher);
    }
    return new ActorTree(dispatcher);
  }

  private static final class Standalone {
    private static final String CONFIG =
        """
        pekko {
          daemonic = on
          loggers = []
          use-slf4j = off
          loglevel = OFF
          stdout-loglevel = OFF
          log-dead-letters = off
          library-extensions = []
          extensions = []
          jvm-exit-on-fatal-error = off
          jvm-shutdown-hooks = off
          scheduler.tick-duration = 250ms
          actor.provider = local
          actor.internal-dispatcher.fork-join-executor.minimum-runnable = -1
        }
        """;
    private static @Nullable ActorHost host;

    static synchronized ActorHost host() {
      if (host == null) {
        // An interrupt would leave Pekko half started.
        host = Threads.uninterrupted(Standalone::start);
      }
      return host;
    }

    private static ActorHost start() {
      ClassLoader loader = ActorHost.class.getClassLoader();
      Config tickless = idleOverrides().withFallback(ConfigFactory.defaultReference(loader));
      return new ActorHost(ActorSystem.create("parley", tickless, loader), THROUGHPUT);
    }
  }
}

package io.parley.internal.runtime;

import com.typesafe.config.ConfigFactory;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.pekko.actor.ActorSystem;
import org.apache.pekko.dispatch.Dispatcher;
import org.apache.pekko.dispatch.ExecutorServiceConfigurator;
import org.apache.pekko.dispatch.ExecutorServiceFactory;
import org.apache.pekko.dispatch.MessageDispatcher;
import org.apache.pekko.dispatch.MessageDispatcherConfigurator;
import scala.concurrent.duration.FiniteDuration;

/** A Pekko dispatcher whose mailboxes are run by whoever drives the endpoint. */
final class CallerDrivenDispatcher extends MessageDispatcherConfigurator {
  final String id;
  final Mailboxes mailboxes = new Mailboxes();
  private final MessageDispatcher dispatcher;

  /** {@code throughput} is how many messages a mailbox handles before the next has its turn. */
  CallerDrivenDispatcher(ActorSystem system, String id, int throughput) {
    super(
        ConfigFactory.parseMap(Map.of("id", id, "mailbox-requirement", "")),
        system.dispatchers().prerequisites());
    this.id = id;
    var executor =
        new ExecutorServiceConfigurator(config(), prerequisites()) {
          @Override
          public ExecutorServiceFactory createExecutorServiceFactory(
              String name, ThreadFactory threads) {
            return () -> mailboxes;
          }
        };
    this.dispatcher =
        new Dispatcher(
            this,
            id,
            throughput,
            FiniteDuration.Zero(),
            executor,
            FiniteDuration.apply(1, TimeUnit.SECONDS));
  }

  @Override
  public MessageDispatcher dispatcher() {
    return dispatcher;
  }
}

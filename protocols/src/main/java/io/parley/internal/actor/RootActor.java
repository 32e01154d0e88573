package io.parley.internal.actor;

import java.util.function.Consumer;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.PostStop;
import org.apache.pekko.actor.typed.javadsl.ActorContext;
import org.apache.pekko.actor.typed.javadsl.Behaviors;

/** The parent of an endpoint's channel and request actors, which share its dispatcher. */
public final class RootActor {
  /** What the root can be told. */
  public sealed interface Command {}

  /**
   * The first message. Pekko may start an actor before its reference leads to it, and until then
   * another thread delivers what it is told.
   */
  public record Start() implements Command {}

  /** Stops the root and all its children. */
  public record Stop() implements Command {}

  record Spawn(Consumer<ActorContext<Command>> action) implements Command {}

  private RootActor() {}

  /** The callbacks run on the root's dispatcher. */
  public static Behavior<Command> create(Runnable started, Runnable stopped) {
    return Behaviors.receive(
        (context, command) ->
            switch (command) {
              case Start _ -> {
                started.run();
                yield Behaviors.same();
              }
              case Spawn(var action) -> {
                action.accept(context);
                yield Behaviors.same();
              }
              case Stop _ -> Behaviors.stopped();
            },
        (_, signal) -> {
          if (signal instanceof PostStop) {
            stopped.run();
          }
          return Behaviors.same();
        });
  }
}

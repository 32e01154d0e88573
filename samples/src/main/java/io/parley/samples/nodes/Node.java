package io.parley.samples.nodes;

import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.BiConsumer;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.typed.ActorRef;
import org.apache.pekko.actor.typed.ActorRefResolver;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.actor.typed.Behavior;
import org.apache.pekko.actor.typed.javadsl.Adapter;
import org.apache.pekko.cluster.typed.Cluster;
import org.apache.pekko.cluster.typed.Join;

/** This JVM's member of a cluster on loopback. */
public final class Node implements AutoCloseable {
  private static final String LOG_LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";

  private final org.apache.pekko.actor.ActorSystem classic;

  private Node(String configuration) {
    // Pekko warns at length of a node that is killed or stops, which here is meant to happen.
    System.getProperties().putIfAbsent(LOG_LEVEL, "error");
    classic =
        org.apache.pekko.actor.ActorSystem.create("sample", ConfigFactory.load(configuration));
  }

  /** Founds a cluster, with the configuration in this resource. */
  public static Node first(String configuration) {
    var node = new Node(configuration);
    node.join(Cluster.get(node.system()).selfMember().address());
    return node;
  }

  /**
   * The life of a JVM from {@link Jvms#start}: joins the cluster of the actor that {@code parent}
   * names, and runs until the parent's JVM closes its input or dies.
   */
  public static <T> void runChild(
      String configuration, String parent, BiConsumer<Node, ActorRef<T>> start) throws IOException {
    try (var node = new Node(configuration)) {
      ActorRef<T> actor = ActorRefResolver.get(node.system()).resolveActorRef(parent);
      node.join(actor.path().address());
      start.accept(node, actor);
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  public ActorSystem<Void> system() {
    return Adapter.toTyped(classic);
  }

  public <T> ActorRef<T> spawn(Behavior<T> behavior, String name) {
    return Adapter.spawn(classic, behavior, name);
  }

  @Override
  public void close() {
    system().terminate();
    system().getWhenTerminated().toCompletableFuture().join();
  }

  private void join(Address seed) {
    Cluster.get(system()).manager().tell(Join.create(seed));
  }
}

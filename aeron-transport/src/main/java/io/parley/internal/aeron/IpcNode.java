package io.parley.internal.aeron;

import io.aeron.Aeron;
import io.aeron.AeronCounters;
import io.aeron.CommonContext;
import io.aeron.DriverProxy;
import io.aeron.Image;
import io.aeron.driver.MediaDriver;
import io.aeron.exceptions.AeronException;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import org.agrona.CloseHelper;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.status.CountersReader;
import org.jspecify.annotations.Nullable;

/**
 * One node's embedded driver, which has no threads. A sender joins the receiver's driver as a
 * client, so what it wrote outlives it, and no shared daemon can fail every node. One thread at a
 * time.
 */
public final class IpcNode implements AutoCloseable {
  static final int STREAM = 1;

  /** Another node on this host. {@code id} names it on one link, and {@code ownId} this node. */
  public record Neighbour(
      int id, int ownId, Path directory, BooleanSupplier isListening, Doorbell doorbell) {}

  final int termBytes;
  final Path directory;
  final AeronErrors driverErrors = new AeronErrors(AeronErrors.Source.DRIVER);
  private final AeronErrors clientErrors = new AeronErrors(AeronErrors.Source.OWN_CLIENT);
  private final MediaDriver driver;
  private final Agent driverAgent;
  private final RingBuffer commands;
  private final Aeron client;
  private final Map<Integer, Image> images = new HashMap<>();

  /** The client ids with which neighbours have joined this driver. */
  private final Map<Integer, Long> clientIds = new HashMap<>();

  private final ArrayDeque<Integer> arrivals = new ArrayDeque<>();
  private final List<IpcLink> links = new ArrayList<>();
  private long commandsSeen;

  /**
   * Starts a driver in a new directory. That stays when the node closes, since a neighbour may be
   * just about to open it; its parent should be private, and be removed when all have closed.
   */
  public IpcNode(Path directory, int termBytes) {
    this.termBytes = termBytes;
    this.directory = directory;
    // First, since it checks the libraries' versions, and a wrong driver fails without saying why.
    Aeron.Context context = Conductors.clientContext(directory, clientErrors);
    this.driver =
        Uninterrupted.get(
            () -> MediaDriver.launch(Conductors.driverContext(directory, driverErrors)));
    this.driverAgent = driver.sharedAgentInvoker().agent();
    try {

      this.client =
          Uninterrupted.get(
              () -> Aeron.connect(context.driverAgentInvoker(driver.sharedAgentInvoker())));
      Uninterrupted.run(
          () -> client.addSubscription(CommonContext.IPC_CHANNEL, STREAM, this::onImage, _ -> {}));
      this.commands = client.context().toDriverBuffer();
    } catch (RuntimeException failure) {
      driver.close();
      throw failure;
    }
  }

  public Link connect(Neighbour neighbour) {
    var link = new IpcLink(this, neighbour);
    links.add(link);
    return link;
  }

  public boolean isLinkedTo(int neighbour) {
    return links.stream().anyMatch(link -> link.neighbourId() == neighbour);
  }

  /**
   * Drops what is left of a neighbour that has gone, and to which no link is open. One that was
   * killed never closed its client, which takes one of the driver's limited counters.
   */
  public void release(int neighbour) {
    releaseLogFrom(neighbour);
    boolean _ = IpcLink.annexFile(directory, neighbour).toFile().delete();
    Long clientId = clientIds.remove(neighbour);
    if (clientId != null) {
      new DriverProxy(commands, clientId).clientClose();
    }
  }

  /** Does the driver's and the clients' chores, and reports neighbours that have connected. */
  public void service(IntConsumer arrived) {
    // Only a client's command makes the driver create a log, or our client map one.
    long commandsSent = commands.producerPosition();
    if (commandsSent == commandsSeen) {
      runConductors();
    } else {
      Uninterrupted.run(this::runConductors);
      commandsSeen = Math.min(commandsSent, commands.consumerPosition());
    }
    driverErrors.check();
    clientErrors.check();
    links.forEach(IpcLink::service);
    while (!arrivals.isEmpty()) {
      arrived.accept(arrivals.remove());
    }
  }

  @Override
  public void close() {
    List.copyOf(links).forEach(IpcLink::close);
    CloseHelper.closeAll(driverErrors, client, driver);
  }

  @Nullable Image imageFrom(int neighbour) {
    return images.get(neighbour);
  }

  /** Only the driver's conductor lets senders reuse what has been read. */
  void releaseConsumed() {
    if (commands.size() == 0) {
      Conductors.run(driverAgent, 1, driverErrors);
    }
  }

  /** A neighbour that was killed never removes its publication, and no client times out here. */
  void releaseLogFrom(int neighbour) {
    Image image = images.remove(neighbour);
    if (image != null && !image.isClosed() && !client.isClosed()) {
      try {
        new DriverProxy(commands, client.clientId()).removePublication(image.correlationId());
      } catch (AeronException full) {
        driverErrors.onError(full);
      }
    }
  }

  void forget(IpcLink link) {
    links.remove(link);
  }

  private void runConductors() {
    Conductors.run(driverAgent, driverErrors);
    Conductors.run(client, clientErrors);
  }

  private void onImage(Image image) {
    images.put(image.sessionId(), image);
    CountersReader counters = client.countersReader();
    int limit =
        counters.findByTypeIdAndRegistrationId(
            AeronCounters.DRIVER_PUBLISHER_LIMIT_TYPE_ID, image.correlationId());
    if (limit != CountersReader.NULL_COUNTER_ID) {
      clientIds.put(image.sessionId(), counters.getCounterOwnerId(limit));
    }
    arrivals.add(image.sessionId());
  }
}

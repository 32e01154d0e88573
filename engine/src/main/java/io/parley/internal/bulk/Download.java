package io.parley.internal.bulk;

import static java.util.Objects.requireNonNull;

import io.parley.internal.cluster.Capability;
import io.parley.internal.cluster.ClusterNode;
import io.parley.internal.cluster.DataPlane;
import io.parley.internal.cluster.Refusal;
import io.parley.internal.group.Failure;
import io.parley.internal.layout.Layout;
import io.parley.internal.request.Operation;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.util.Hmac;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One fetch, made piece by piece by a thread that blocks. A piece whose link breaks is fetched
 * again in the next session. Every failure is a {@link Refusal}.
 */
public final class Download {
  private static final int TRIES_PER_PIECE = 8;

  private final ClusterNode node;
  private final Capability capability;

  /** Ends what the thread is waiting for. Guarded by this object, as is {@link #stopped}. */
  private Runnable interruption = () -> {};

  private boolean stopped;

  Download(ClusterNode node, Capability capability) {
    this.node = node;
    this.capability = capability;
  }

  /** {@code target} is exactly as large as the reference. */
  public void into(Layout target) {
    forEachPiece(false, claim -> fetch(claim, target.slice(claim.first(), claim.bytes())));
  }

  public byte[] toArray() {
    byte[] all = Parcels.allocate(capability.bytes());
    into(Layout.of(all));
    return all;
  }

  /** Writes a hidden file beside the target, which takes the target's name once it is whole. */
  public void toFile(Path target) {
    Path draft = target.resolveSibling(".parley-" + Hmac.newKey() + ".part");
    try {
      checkRoom(target);
      try (var file =
          FileChannel.open(draft, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        byte[] piece = Parcels.allocate(Claim.pieceAt(capability, 0, true).bytes());
        forEachPiece(
            true,
            claim -> {
              fetch(claim, Layout.of(piece).slice(0, claim.bytes()));
              write(ByteBuffer.wrap(piece, 0, (int) claim.bytes()), file);
            });
        file.force(false);
      }
      publish(draft, target);
    } catch (IOException | UncheckedIOException failure) {
      throw new Refusal(
          target + " cannot be written",
          failure instanceof UncheckedIOException wrapper
              ? requireNonNull(wrapper.getCause())
              : failure);
    } finally {
      boolean _ = draft.toFile().delete();
    }
  }

  /** Once this has returned, nothing more is written to the target. */
  public synchronized void stop() {
    stopped = true;
    interruption.run();
  }

  private void forEachPiece(boolean toFile, Consumer<Claim> action) {
    Claim claim = Claim.pieceAt(capability, 0, toFile);
    for (action.accept(claim); !claim.isLast(); action.accept(claim)) {
      claim = Claim.pieceAt(capability, claim.first() + claim.bytes(), toFile);
    }
  }

  private void fetch(Claim claim, Layout into) {
    DataPlane dataPlane = Refusal.await(node.started());
    long beganNs = System.nanoTime();
    int peer = meet(dataPlane, true);
    for (int tries = 1; ; tries++) {
      Failure failure = run(dataPlane.endpoint, dataPlane.fetch(peer, claim.encode(), into));
      if (failure == null) {
        return;
      }
      int lostPeer = peer;
      if (failure.kind() == Failure.Kind.PEER_FAILED
          && tries < TRIES_PER_PIECE
          && System.nanoTime() - beganNs < node.settings.peerTimeout.toNanos()) {
        peer = meet(dataPlane, false);
      }
      if (peer == lostPeer) {
        throw new Refusal(failure);
      }
    }
  }

  private int meet(DataPlane dataPlane, boolean patient) {
    CompletableFuture<Integer> peer = node.meet(dataPlane, capability.owner(), patient);
    return await(peer, () -> {}, () -> peer.completeExceptionally(new Refusal(Failure.CANCELLED)));
  }

  private @Nullable Failure run(Endpoint endpoint, Operation fetch) {
    var ended = new CompletableFuture<Operation>();
    fetch.listen(ended::complete);
    Runnable start =
        () -> {
          endpoint.start(fetch);
          endpoint.driver().handOver();
        };
    return await(ended, start, () -> endpoint.abandon(fetch)).failure();
  }

  private <T> T await(CompletableFuture<T> outcome, Runnable start, Runnable stop) {
    synchronized (this) {
      checkNotStopped();
      start.run();
      interruption = stop;
    }
    try {
      return Refusal.await(outcome);
    } finally {
      synchronized (this) {
        interruption = () -> {};
      }
    }
  }

  private void checkRoom(Path target) throws IOException {
    if (Files.isDirectory(target)) {
      throw new Refusal(target + " is a directory; name the file to write");
    }
    Path directory = requireNonNull(target.toAbsolutePath().getParent());
    FileStore disk = Files.getFileStore(directory);
    // Some file systems report no size at all.
    if (disk.getTotalSpace() > 0 && disk.getUnallocatedSpace() < capability.bytes()) {
      throw new Refusal(
          "%s cannot be written: no space is left for %s bytes, since its disk has %s free"
              .formatted(target, capability.bytes(), disk.getUnallocatedSpace()));
    }
  }

  private static void write(ByteBuffer piece, FileChannel file) {
    try {
      while (piece.hasRemaining()) {
        file.write(piece);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private synchronized void publish(Path draft, Path target) throws IOException {
    checkNotStopped();
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  private synchronized void checkNotStopped() {
    if (stopped) {
      throw new Refusal(Failure.CANCELLED);
    }
  }
}

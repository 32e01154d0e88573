package io.parley.internal.aeron;

import static io.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static java.util.Objects.requireNonNull;

import io.aeron.Aeron;
import io.aeron.CncFileDescriptor;
import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.exceptions.AeronException;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.LinkException;
import io.parley.internal.wire.Frame;
import io.parley.internal.wire.Header;
import java.io.IOException;
import java.io.Reader;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.agrona.BitUtil;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A publication in the neighbour's driver, and the image of its publication in ours. A long frame
 * lies in an {@link Annex} beside the log, and its fragment's reserved value is its position there.
 */
final class IpcLink extends AeronLink {
  private static final int MTU = 65504;

  /** Between cores that share no cache, the log carries these up to four times as fast. */
  private static final int LONGEST_LOGGED_BYTES = SMALLEST_PIECE_BYTES + Header.MAX_BYTES;

  /** Fills a cache line, with Aeron's header. */
  private static final int LEAST_FRAGMENT_BYTES = BitUtil.CACHE_LINE_LENGTH - HEADER_LENGTH;

  private final IpcNode node;
  private final IpcNode.Neighbour neighbour;
  private final Doorbell doorbell;
  private final AeronErrors errors = new AeronErrors(AeronErrors.Source.NEIGHBOURS_CLIENT);

  private @Nullable Aeron client;
  private long registration;
  private @Nullable ExclusivePublication publication;
  private @Nullable Image image;
  private @Nullable Annex outboundAnnex;
  private @Nullable Annex inboundAnnex;
  private @Nullable IOException unreadable;

  /** Of the log, read since the driver last let the neighbour reuse it. */
  private int readBytes;

  IpcLink(IpcNode node, IpcNode.Neighbour neighbour) {
    this.node = node;
    this.neighbour = neighbour;
    this.doorbell = neighbour.doorbell();
    this.image = node.imageFrom(neighbour.id());
  }

  @Override
  public boolean finishConnect() throws LinkException {
    if (publication != null || !neighbour.isListening().getAsBoolean()) {
      return publication != null;
    }
    try {
      if (client == null) {
        client = join();
        outboundAnnex = createAnnex();
        int mtu = Math.min(MTU, node.termBytes / 8);
        String channel =
            "aeron:ipc?session-id="
                + neighbour.ownId()
                + "|term-length="
                + node.termBytes
                + "|mtu="
                + mtu;
        registration = client.asyncAddExclusivePublication(channel, IpcNode.STREAM);
      }
      doorbell.ring();
      Aeron joined = client;
      publication = Uninterrupted.get(() -> joined.getExclusivePublication(registration));
      return publication != null;
    } catch (AeronException refused) {
      throw new LinkException("its Aeron driver refused the link", refused);
    }
  }

  @Override
  public int maxPayloadBytes() {
    return Math.min(CacheBypass.MAX_BYTES, CacheBypass.LEAD_BYTES + node.termBytes / 4);
  }

  /** From four blocks on, pieces that can bypass the caches whole. */
  @Override
  public int pieceBytes(long messageBytes) {
    int usual = super.pieceBytes(messageBytes);
    return messageBytes < 4 * CacheBypass.BLOCK_BYTES
        ? usual
        : Math.min(
            maxPayloadBytes(),
            CacheBypass.LEAD_BYTES
                + Math.max(CacheBypass.BLOCK_BYTES, usual & -CacheBypass.BLOCK_BYTES));
  }

  /** Both cores are busy whatever the cut, and each piece costs a wait for its last cache lines. */
  @Override
  public int busyPieceBytes(long messageBytes) {
    return maxPayloadBytes();
  }

  @Override
  public boolean write(Frame frame) throws LinkException {
    ExclusivePublication out = requireNonNull(publication);
    int bytes = frame.bytes();
    boolean taken =
        bytes <= Math.min(LONGEST_LOGGED_BYTES, out.maxPayloadLength())
            ? publishInLog(out, frame, bytes)
            : publishInAnnex(out, frame);
    doorbell.ring();
    return taken;
  }

  @Override
  void deliver(MemorySegment log, long start, int length, long mark, Reader frames) {
    readBytes += length + HEADER_LENGTH;
    if (mark == 0 && unreadable == null) {
      super.deliver(log, start, length, mark, frames);
    } else if (unreadable == null) {
      readFromAnnex(mark - 1, frames);
    }
  }

  @Override
  public int read(Reader frames) throws LinkException {
    if (image == null) {
      checkClient();
      return 0;
    }
    int count = poll(image, frames);
    if (unreadable != null) {
      throw new LinkException("its shared memory cannot be mapped", unreadable);
    } else if (count == 0 && image.isClosed()) {
      throw new LinkException("it closed the link");
    } else if (count == 0) {
      checkClient();
    }
    // Releasing zeroes what was read, which is best done while there is nothing else to do.
    if (readBytes >= node.termBytes / (count == 0 ? 16 : 4)) {
      readBytes = 0;
      node.releaseConsumed();
      doorbell.ring();
    }
    return count;
  }

  @Override
  public void close() {
    node.forget(this);
    CloseHelper.close(errors, client);
    client = null;
    publication = null;
    node.releaseLogFrom(neighbour.id());
    image = null;
    CloseHelper.closeAll(outboundAnnex, inboundAnnex);
    outboundAnnex = null;
    inboundAnnex = null;
    boolean _ = annexFile(node.directory, neighbour.id()).toFile().delete();
  }

  int neighbourId() {
    return neighbour.id();
  }

  void service() {
    if (client != null && publication != null) {
      Conductors.run(client, errors);
    }
    if (image == null) {
      image = node.imageFrom(neighbour.id());
    }
  }

  /** Called with nothing left to read, since what the neighbour wrote is good in any case. */
  private void checkClient() throws LinkException {
    Throwable error = errors.fatal();
    if (error != null) {
      throw new LinkException("the client of its Aeron driver failed", error);
    }
  }

  private boolean publishInLog(ExclusivePublication out, Frame frame, int frameBytes)
      throws LinkException {
    // Whole cache lines, so that a small frame crosses between cores in one.
    int bytes = BitUtil.align(frameBytes + HEADER_LENGTH, BitUtil.CACHE_LINE_LENGTH);
    return publish(out, frame, bytes - HEADER_LENGTH);
  }

  private boolean publishInAnnex(ExclusivePublication out, Frame frame) throws LinkException {
    Annex annex = requireNonNull(outboundAnnex);
    long position = annex.placeFor(frame);
    if (position == Annex.FULL || !claim(out, LEAST_FRAGMENT_BYTES)) {
      return false;
    }
    try {
      annex.write(frame, position);
    } catch (RuntimeException | Error failure) {
      claim.abort();
      throw failure;
    }
    claim.reservedValue(position + 1).commit();
    return true;
  }

  private void readFromAnnex(long position, Reader frames) {
    try {
      if (inboundAnnex == null) {
        inboundAnnex =
            Uninterrupted.open(() -> Annex.take(annexFile(node.directory, neighbour.id())));
      }
      inboundAnnex.read(position, frames);
      doorbell.ring();
    } catch (IOException failure) {
      unreadable = failure;
    }
  }

  private Annex createAnnex() throws LinkException {
    Path file = annexFile(neighbour.directory(), neighbour.ownId());
    try {
      return Uninterrupted.open(() -> Annex.create(file, node.termBytes, CacheBypass.isSetUp()));
    } catch (IOException failure) {
      boolean _ = file.toFile().delete();
      throw new LinkException(
          "a link needs " + 4L * node.termBytes + " bytes in " + neighbour.directory(), failure);
    }
  }

  static Path annexFile(Path receiver, int sender) {
    return receiver.resolve("annex-" + sender);
  }

  private Aeron join() throws LinkException {
    // Aeron would wait for a missing driver.
    if (!Files.exists(neighbour.directory().resolve(CncFileDescriptor.CNC_FILE))) {
      throw new LinkException("its directory " + neighbour.directory() + " was removed");
    }
    return Uninterrupted.get(
        () -> Aeron.connect(Conductors.clientContext(neighbour.directory(), errors)));
  }
}

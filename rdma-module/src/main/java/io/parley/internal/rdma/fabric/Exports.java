package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.layout.Layout;
import io.parley.internal.linux.AliasMapping;
import io.parley.internal.rdma.SharedRegion;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemoryException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The memory that peers may reach, each registration by one peer: the owner's side of a {@link
 * Batch}.
 *
 * <p>Revoking takes effect at once, whatever the peer is doing. A device reaches the pages that it
 * pinned, and stops when its region is closed. Software reaches them by address, and finishes an
 * operation even after its region is closed. So a provider is given only an {@link AliasMapping} of
 * the user's memory, which is detached if an initiator may still be using it.
 */
final class Exports {
  private static final VarHandle WORD = JAVA_LONG.varHandle();
  private static final long PAGE = 4096;
  private static final long SCRUB_INTERVAL_NS = 1_000_000_000;

  private final Registrar registrar;
  private final FabricEndpoint endpoint;
  private final Traits traits;
  private final Timeouts timeouts;
  private final MemorySegment records;
  private final MemorySegment gates;
  private final SecureRandom random = new SecureRandom();
  private final List<Registrar.Pinned> directory = new ArrayList<>();
  private final Set<Export> open = new HashSet<>();
  private final List<Export> awaitingInitiator = new ArrayList<>();

  /** Reused oldest first, so that a peer with a stale key finds its gate unused. */
  private final Queue<Integer> freeSlots =
      new ArrayDeque<>(IntStream.range(1, Directory.SLOTS).boxed().toList());

  /** Detached aliases where an operation may yet arrive, so that their addresses are not reused. */
  private final Queue<AliasMapping> abandoned = new ArrayDeque<>();

  private long scrubbedNs;

  /** What a gate says of the operations on its memory. */
  private enum Traffic {
    NONE,
    UNDER_WAY,
    UNKNOWN
  }

  private final class Export implements Registration {
    final long key;
    final Registrar.Pinned pinned;
    final AliasMapping alias;
    final SharedRegion home;
    final boolean writable;
    final Runnable onArenaClose = this::strikeOut;
    boolean revoked;
    long giveUpAtNs;

    Export(
        long key,
        Registrar.Pinned pinned,
        AliasMapping alias,
        SharedRegion home,
        boolean writable) {
      this.key = key;
      this.pinned = pinned;
      this.alias = alias;
      this.home = home;
      this.writable = writable;
    }

    @Override
    public long key() {
      return key;
    }

    /** Peers name bytes by their offset, whatever the provider does. */
    @Override
    public long address() {
      return 0;
    }

    @Override
    public boolean revoke() {
      if (revoked) {
        return true;
      }
      revoked = true;
      // An initiator writes the gate and then reads the key, so one of us sees the other.
      strikeOut();
      if (traffic() == Traffic.NONE) {
        end(false);
        return true;
      }
      detach(alias);
      // Where it can, the region stays open, since a bad key breaks the initiator's connection.
      if (writable && !traits.loopback()) {
        pinned.close();
      }
      giveUpAtNs = timeouts.now() + timeouts.initiatorNs();
      awaitingInitiator.add(this);
      return true;
    }

    @Override
    public void release() {
      boolean _ = revoke();
    }

    /** Ends it if its initiator has left, or will not be waited for any longer. */
    boolean endIfLeft() {
      Traffic traffic = traffic();
      if (traffic == Traffic.UNDER_WAY && timeouts.now() - giveUpAtNs < 0) {
        return false;
      }
      end(traffic != Traffic.NONE);
      return true;
    }

    void end(boolean abandon) {
      revoked = true;
      open.remove(this);
      home.forget(onArenaClose);
      pinned.close();
      if (abandon) {
        abandoned.add(alias);
      } else {
        alias.unmap();
      }
      freeSlots.add(Directory.slotOf(key));
    }

    /** Also runs on a thread that closes the arena, or a put would seem to succeed. */
    private void strikeOut() {
      try {
        WORD.compareAndSet(records, Directory.recordOf(key) + Directory.KEY, key, 0L);
      } catch (IllegalStateException _) {
        // This end has closed meanwhile, and its directory with it.
      }
    }

    private Traffic traffic() {
      boolean occupied = gate(Directory.OCCUPIED) != 0;
      long latest = gate(Directory.LATEST_KEY);
      if (latest == key && occupied) {
        return Traffic.UNDER_WAY;
      }
      // An initiator with an earlier key of this slot may have overwritten the mark of ours.
      boolean overwritten = latest != key && latest != 0;
      return overwritten || gate(Directory.DOUBTFUL) != 0 ? Traffic.UNKNOWN : Traffic.NONE;
    }

    private long gate(long field) {
      return (long) WORD.getVolatile(gates, Directory.gateOf(key) + field);
    }
  }

  Exports(
      Traits traits, Registrar registrar, FabricEndpoint endpoint, Arena arena, Timeouts timeouts) {
    this.traits = traits;
    this.registrar = registrar;
    this.endpoint = endpoint;
    this.timeouts = timeouts;
    this.records = arena.allocate(Directory.SLOTS * Directory.RECORD_BYTES, PAGE);
    this.gates = arena.allocate(Directory.SLOTS * Directory.GATE_BYTES, PAGE);
  }

  /** Opens the directory to peers, and returns how they find it. */
  FabricAddress publish() throws FabricException {
    return new FabricAddress(
        traits.provider().hashCode(),
        publish(records, Domain.FI_REMOTE_READ),
        publish(gates, Domain.FI_REMOTE_WRITE),
        ByteBuffer.wrap(endpoint.name()));
  }

  Registration add(MemorySegment memory, SharedRegion home, boolean writable)
      throws FabricException, IOException, RemoteMemoryException {
    if (freeSlots.isEmpty()) {
      throw new RemoteMemoryException((Directory.SLOTS - 1) + " segments are registered already");
    } else if (!home.hold()) {
      throw new RemoteMemoryException(Layout.CLOSED_ARENA);
    }
    AliasMapping alias;
    try {
      alias = home.alias(memory);
    } finally {
      home.release();
    }
    Registrar.Pinned pinned;
    try {
      pinned =
          registrar.pin(
              Native.MEMORY.asSlice(alias.address(), alias.bytes()),
              Domain.FI_REMOTE_READ | (writable ? Domain.FI_REMOTE_WRITE : 0),
              endpoint);
    } catch (FabricException failure) {
      alias.unmap();
      throw failure;
    }
    long key = ((random.nextLong() | Directory.SLOTS) & -Directory.SLOTS) | freeSlots.remove();
    MemorySegment gate = gates.asSlice(Directory.gateOf(key), Directory.GATE_BYTES);
    gate.set(JAVA_LONG, Directory.DOUBTFUL, 0);
    gate.set(JAVA_LONG, Directory.LATEST_KEY, 0);
    gate.set(JAVA_LONG, Directory.OCCUPIED, 0);
    MemorySegment record = records.asSlice(Directory.recordOf(key), Directory.RECORD_BYTES);
    record.set(JAVA_LONG, Directory.LENGTH, memory.byteSize());
    record.set(JAVA_LONG, Directory.WRITABLE, writable ? 1 : 0);
    record.set(JAVA_LONG, Directory.PROVIDER_KEY, pinned.key);
    record.set(JAVA_LONG, Directory.PROVIDER_BASE, pinned.base);
    WORD.setVolatile(record, Directory.KEY, key);
    var export = new Export(key, pinned, alias, home, writable);
    open.add(export);
    home.onClose(export.onArenaClose);
    return export;
  }

  /** Serves peers, and lets go of the aliases that they have left. */
  void poll() {
    try {
      endpoint.poll((_, _) -> {});
    } catch (FabricException _) {
      // Nothing of ours is posted here. The peer whose operation suffered is told by its provider.
    }
    if (!awaitingInitiator.isEmpty()) {
      awaitingInitiator.removeIf(Export::endIfLeft);
    }
    // Late writes fill the blank pages of abandoned aliases, so each is emptied in turn.
    if (!abandoned.isEmpty() && Math.abs(timeouts.now() - scrubbedNs) >= SCRUB_INTERVAL_NS) {
      scrubbedNs = timeouts.now();
      abandoned.add(abandoned.element());
      detach(abandoned.remove());
    }
  }

  void close() {
    registrar.close(endpoint);
    List.copyOf(open).forEach(export -> export.end(false));
    directory.forEach(Registrar.Pinned::close);
    abandoned.forEach(AliasMapping::unmap);
  }

  private static void detach(AliasMapping alias) {
    try {
      alias.detach();
    } catch (IOException failure) {
      throw new IllegalStateException("cannot take memory back from a libfabric peer", failure);
    }
  }

  private FabricAddress.Table publish(MemorySegment table, long access) throws FabricException {
    Registrar.Pinned pinned = registrar.pin(table, access, endpoint);
    directory.add(pinned);
    return new FabricAddress.Table(pinned.key, pinned.base);
  }
}

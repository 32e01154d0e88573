package io.parley.internal.rdma.fabric;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.parley.internal.layout.Layout;
import io.parley.internal.linux.Processes;
import io.parley.internal.rdma.SharedRegion;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.RemoteMemoryException;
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
 * Visit}. Closing a provider's region does not stop an operation under way, so a registration ends
 * in two steps. Its key is struck out at once, and its memory is let go when its gate is clear.
 */
final class Exports {
  private static final VarHandle WORD = JAVA_LONG.varHandle();
  private static final long PAGE = 4096;

  /** For what a dead visitor left in its socket to arrive. */
  private static final long LAST_BYTES_NS = 200_000_000;

  private final Registrar registrar;
  private final Endpoint endpoint;
  private final Traits traits;
  private final Patience patience;
  private final MemorySegment records;
  private final MemorySegment gates;
  private final SecureRandom random = new SecureRandom();
  private final List<Registrar.Pinned> directory = new ArrayList<>();
  private final Set<Export> open = new HashSet<>();
  private final List<Export> awaitingVisitor = new ArrayList<>();

  /** Reused oldest first, so that a peer with a stale key finds its gate unused. */
  private final Queue<Integer> freeSlots =
      new ArrayDeque<>(IntStream.range(0, Directory.SLOTS).boxed().toList());

  /**
   * What a visitor never left. A provider may yet finish an operation there, so it stays mapped.
   */
  private final Set<SharedRegion> abandoned = new HashSet<>();

  private final class Export implements Registration {
    final long key;
    final Registrar.Pinned pinned;
    final SharedRegion home;
    final Runnable onArenaClose = this::refuseVisitors;
    boolean struckOut;
    long giveUpAtNs;

    Export(long key, Registrar.Pinned pinned, SharedRegion home) {
      this.key = key;
      this.pinned = pinned;
      this.home = home;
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
      if (!open.contains(this)) {
        return true;
      }
      if (!struckOut) {
        struckOut = true;
        giveUpAtNs = patience.now() + patience.forVisitorNs();
        WORD.setVolatile(records, Directory.recordOf(key) + Directory.KEY, 0L);
      }
      // A visitor writes the gate and then reads the key, so one of us sees the other.
      if (gate(Directory.VISITED_KEY) == key) {
        if (!hasWaitedEnough()) {
          return false;
        }
        if (abandoned.add(home) && !home.hold()) {
          throw new IllegalStateException("an exported region was not held");
        }
      }
      end();
      return true;
    }

    @Override
    public void release() {
      if (!revoke()) {
        awaitingVisitor.add(this);
      }
    }

    void end() {
      open.remove(this);
      home.forget(onArenaClose);
      pinned.close();
      home.release();
      freeSlots.add(Directory.slotOf(key));
    }

    /**
     * The pages stay mapped, so a put would seem to succeed. Runs on the arena's closing thread.
     */
    private void refuseVisitors() {
      try {
        WORD.compareAndSet(records, Directory.recordOf(key) + Directory.KEY, key, 0L);
      } catch (IllegalStateException _) {
        // This end has closed meanwhile, and its directory with it.
      }
    }

    private boolean hasWaitedEnough() {
      long now = patience.now();
      long pid = gate(Directory.VISITOR_PID);
      if (traits.loopback()
          && giveUpAtNs - now > LAST_BYTES_NS
          && pid > 0
          && Processes.hasExited(pid)) {
        giveUpAtNs = now + LAST_BYTES_NS;
      }
      return now - giveUpAtNs >= 0;
    }

    private long gate(long field) {
      return (long) WORD.getVolatile(gates, Directory.gateOf(key) + field);
    }
  }

  Exports(Traits traits, Registrar registrar, Endpoint endpoint, Arena arena, Patience patience) {
    this.traits = traits;
    this.registrar = registrar;
    this.endpoint = endpoint;
    this.patience = patience;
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
      throws FabricException, RemoteMemoryException {
    if (freeSlots.isEmpty()) {
      throw new RemoteMemoryException(Directory.SLOTS + " segments are registered already");
    } else if (!home.hold()) {
      throw new RemoteMemoryException(Layout.CLOSED_ARENA);
    }
    Registrar.Pinned pinned;
    try {
      pinned =
          registrar.pin(
              memory, Domain.FI_REMOTE_READ | (writable ? Domain.FI_REMOTE_WRITE : 0), endpoint);
    } catch (FabricException failure) {
      home.release();
      throw failure;
    }
    long key = ((random.nextLong() | Directory.SLOTS) & -Directory.SLOTS) | freeSlots.remove();
    MemorySegment record = records.asSlice(Directory.recordOf(key), Directory.RECORD_BYTES);
    record.set(JAVA_LONG, Directory.LENGTH, memory.byteSize());
    record.set(JAVA_LONG, Directory.WRITABLE, writable ? 1 : 0);
    record.set(JAVA_LONG, Directory.PROVIDER_KEY, pinned.key);
    record.set(JAVA_LONG, Directory.PROVIDER_BASE, pinned.base);
    WORD.setVolatile(record, Directory.KEY, key);
    var export = new Export(key, pinned, home);
    open.add(export);
    home.onClose(export.onArenaClose);
    return export;
  }

  /** Serves peers, and lets go of released memory that they have left. */
  void poll() {
    try {
      endpoint.poll((_, _) -> {});
    } catch (FabricException _) {
      // Nothing of ours is posted here. The peer whose operation suffered is told by its provider.
    }
    if (!awaitingVisitor.isEmpty()) {
      awaitingVisitor.removeIf(Export::revoke);
    }
  }

  void close() {
    registrar.close(endpoint);
    List.copyOf(open).forEach(Export::end);
    directory.forEach(Registrar.Pinned::close);
    abandoned.forEach(SharedRegion::release);
  }

  private FabricAddress.Table publish(MemorySegment table, long access) throws FabricException {
    Registrar.Pinned pinned = registrar.pin(table, access, endpoint);
    directory.add(pinned);
    return new FabricAddress.Table(pinned.key, pinned.base);
  }
}

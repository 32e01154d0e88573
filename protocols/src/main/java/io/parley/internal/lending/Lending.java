package io.parley.internal.lending;

import io.parley.internal.group.Failure;
import io.parley.internal.group.Group;
import io.parley.internal.layout.ElementType;
import io.parley.internal.layout.Layout;
import io.parley.internal.link.Departure;
import io.parley.internal.link.Link;
import io.parley.internal.request.Contexts;
import io.parley.internal.request.Messenger;
import io.parley.internal.request.Operation;
import io.parley.internal.request.Send;
import io.parley.internal.wire.MalformedFrameException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Both sides of fetching. A fetch is a notice that carries a claim; the owner sends the bytes as a
 * message, and afterwards says whether its offer was still open. Only that answer makes it succeed.
 */
public final class Lending implements Contexts.Owner {
  /** The bytes that a valid claim may fetch. */
  public interface Loan {
    Layout data();

    /**
     * Is called once, when they are no longer read.
     *
     * @param sent whether all of them have left
     * @return why they must not be believed, or null
     */
    @Nullable Failure end(boolean sent);
  }

  /** Takes the one answer to a claim, under the endpoint's lock. */
  public interface Borrower {
    void lend(Loan loan);

    void deny(Failure why);
  }

  /** The offers of this endpoint. */
  @FunctionalInterface
  public interface Offers {
    /** Answers at once, or later if the bytes must first be read. */
    void honour(ByteBuffer claim, Borrower borrower);
  }

  static final byte FETCH = 0;
  static final byte CANCEL = 1;
  private static final byte LENT = 2;
  private static final byte REFUSED = 3;
  private static final byte DENIED = 4;

  private record Key(int peer, int tag) {}

  final Messenger messenger;
  private final Offers offers;
  private final int self;
  private final Map<Key, Fetch> fetches = new LinkedHashMap<>();
  private final Map<Key, Claim> claims = new HashMap<>();
  private int fetchesStarted;
  private @Nullable Failure stopped;

  public Lending(Messenger messenger, int self, Offers offers) {
    this.messenger = messenger;
    this.self = self;
    this.offers = offers;
    messenger.contexts.open(Group.LENDING_CONTEXT, this);
  }

  /** Not yet started. {@code into} is exactly as large as what is claimed. */
  public Operation fetch(int owner, Layout claim, Layout into) {
    return new Fetch(this, owner, claim, into);
  }

  /** A fetch posts its receive first, so any other message is for one that was cancelled. */
  @Override
  public boolean keeps(int peer, int tag, int call, long callBytes) {
    return false;
  }

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    byte kind = notice.get();
    var key = new Key(peer, notice.getInt() & Integer.MAX_VALUE);
    Fetch fetch = fetches.get(key);
    switch (kind) {
      case FETCH -> messenger.defer(() -> new Claim(key).present(notice));
      case CANCEL ->
          messenger.defer(() -> Optional.ofNullable(claims.get(key)).ifPresent(Claim::cancel));
      case LENT, REFUSED, DENIED -> {
        Failure failure = kind == LENT ? null : Failure.decode(notice);
        if (fetch != null) {
          fetch.onAnswer(failure, kind == DENIED);
        }
      }
      default -> throw new MalformedFrameException("a notice of kind " + kind + " about a fetch");
    }
  }

  @Override
  public void onDeparture(Departure departure) {
    List.copyOf(fetches.values()).stream()
        .filter(fetch -> fetch.owner == departure.peer())
        .forEach(fetch -> fetch.onAnswer(ownerGone(departure), false));
  }

  @Override
  public void onClose(Failure why) {
    stopped = why;
    List.copyOf(fetches.values()).forEach(fetch -> fetch.onAnswer(why, false));
  }

  /** Returns the fetch's tag. */
  int enrol(Fetch fetch) {
    int tag = fetchesStarted++ & Integer.MAX_VALUE;
    fetches.put(new Key(fetch.owner, tag), fetch);
    return tag;
  }

  void retire(Fetch fetch, int tag) {
    fetches.remove(new Key(fetch.owner, tag));
  }

  /** Why nothing can be fetched from this peer, or null. */
  @Nullable Failure obstacleTo(int owner) {
    Departure departure = messenger.peers.departureOf(owner);
    return departure == null ? stopped : ownerGone(departure);
  }

  void notify(int peer, byte kind, int tag, Consumer<ByteBuffer> rest) {
    ByteBuffer notice = ByteBuffer.allocate(Link.CONTROL_PAYLOAD_BYTES).put(kind).putInt(tag);
    rest.accept(notice);
    messenger.contexts.notify(peer, Group.LENDING_CONTEXT, notice);
  }

  /** The peer is the last rank. */
  Group pairWith(int peer) {
    return new Group(0, peer == self ? new int[] {self} : new int[] {self, peer}, 0);
  }

  private Failure ownerGone(Departure departure) {
    String fate =
        departure.dead()
            ? departure.cause()
            : "(" + messenger.transport.nameOf(departure.peer()) + ") has shut down";
    return new Failure(Failure.Kind.PEER_FAILED, -1, "its owner " + fate);
  }

  /** The owner's side of one fetch. */
  private final class Claim implements Borrower {
    private final Key key;
    private @Nullable Send send;
    private boolean cancelled;

    Claim(Key key) {
      this.key = key;
    }

    void present(ByteBuffer claim) {
      claims.put(key, this);
      if (stopped == null) {
        offers.honour(claim, this);
      } else {
        deny(new Failure(Failure.Kind.PEER_FAILED, -1, "its owner is shutting down"));
      }
    }

    void cancel() {
      cancelled = true;
      boolean _ = send != null && send.cancel();
    }

    @Override
    public void lend(Loan loan) {
      if (cancelled) {
        answer(loan, Failure.CANCELLED);
        return;
      }
      Group pair = pairWith(key.peer);
      send =
          new Send(messenger, pair, loan.data(), ElementType.BYTE, pair.size() - 1, key.tag, false);
      send.useContext(Group.LENDING_CONTEXT);
      send.listen(ended -> answer(loan, ended.failure()));
      send.start();
    }

    @Override
    public void deny(Failure why) {
      tell(DENIED, why::encode);
    }

    private void answer(Loan loan, @Nullable Failure failure) {
      Failure objection = loan.end(failure == null);
      if (objection != null) {
        deny(objection);
      } else if (failure == null) {
        tell(LENT, _ -> {});
      } else {
        tell(REFUSED, Failure.of(failure.message())::encode);
      }
    }

    private void tell(byte kind, Consumer<ByteBuffer> rest) {
      claims.remove(key);
      Lending.this.notify(key.peer, kind, key.tag, rest);
    }
  }
}

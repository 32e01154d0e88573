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
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Both sides of fetching. A fetch is a notice that carries a claim; the owner sends the bytes as a
 * message, and afterwards says whether its offer was still open. Only that answer makes it succeed.
 */
public final class Lending implements Contexts.Owner {
  /** The bytes that a valid claim may fetch. */
  public record Loan(Layout data, BooleanSupplier isOpen) {}

  /** The offers of this endpoint. */
  @FunctionalInterface
  public interface Offers {
    /** Null if the claim is to no open offer. */
    @Nullable Loan honour(ByteBuffer claim);
  }

  static final byte FETCH = 0;
  static final byte CANCEL = 1;
  private static final byte LENT = 2;
  private static final byte REFUSED = 3;
  private static final byte NO_OFFER = 4;
  private static final Failure OFFER_NOT_OPEN =
      Failure.of(
          "the offer was closed or has expired, or the reference is not one that its owner made");

  private record Key(int peer, int tag) {}

  final Messenger messenger;
  private final Offers offers;
  private final int self;
  private final Map<Key, Fetch> fetches = new LinkedHashMap<>();
  private final Map<Key, Send> loans = new HashMap<>();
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

  @Override
  public void onNotice(int peer, ByteBuffer notice) throws MalformedFrameException {
    byte kind = notice.get();
    var key = new Key(peer, notice.getInt() & Integer.MAX_VALUE);
    Fetch fetch = fetches.get(key);
    switch (kind) {
      case FETCH -> messenger.defer(() -> lend(key, notice));
      case CANCEL ->
          messenger.defer(() -> Optional.ofNullable(loans.get(key)).ifPresent(Send::cancel));
      case LENT, REFUSED, NO_OFFER -> {
        Failure failure =
            kind == LENT ? null : kind == NO_OFFER ? OFFER_NOT_OPEN : Failure.decode(notice);
        if (fetch != null) {
          fetch.onAnswer(failure, kind == NO_OFFER);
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

  private void lend(Key key, ByteBuffer claim) {
    Loan loan = stopped == null ? offers.honour(claim) : null;
    if (loan == null) {
      notify(key.peer, NO_OFFER, key.tag, _ -> {});
      return;
    }
    Group pair = pairWith(key.peer);
    var send =
        new Send(messenger, pair, loan.data, ElementType.BYTE, pair.size() - 1, key.tag, false);
    send.useContext(Group.LENDING_CONTEXT);
    loans.put(key, send);
    send.listen(
        _ -> {
          loans.remove(key);
          Failure failure = send.failure();
          if (!loan.isOpen.getAsBoolean()) {
            notify(key.peer, NO_OFFER, key.tag, _ -> {});
          } else if (failure == null) {
            notify(key.peer, LENT, key.tag, _ -> {});
          } else {
            notify(key.peer, REFUSED, key.tag, Failure.of(failure.message())::encode);
          }
        });
    send.start();
  }

  private Failure ownerGone(Departure departure) {
    String fate =
        departure.dead()
            ? departure.cause()
            : "(" + messenger.transport.nameOf(departure.peer()) + ") has shut down";
    return new Failure(Failure.Kind.PEER_FAILED, -1, "its owner " + fate);
  }
}

package mpi;

import io.parley.Buffer;
import io.parley.Communicator;
import java.util.Arrays;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntSupplier;
import java.util.function.Predicate;

/**
 * Tells two groups each other's members, for an intercommunicator. Thread-safe.
 *
 * <p>Programs for MPJ Express may name a member of the remote group that is not its leader. So a
 * leader takes the card of whichever group has the rank that it named, and answers the true sender.
 */
final class Introductions {
  private final Communicator all;

  /** Those that came for a later call. */
  private final Queue<Card> early = new ConcurrentLinkedQueue<>();

  /** A group's members, its leader, and whom that leader named, all as world ranks. */
  private static final class Card {
    final int tag;
    final int[] words;

    Card(int tag, int[] words) {
      this.tag = tag;
      this.words = words;
    }

    int leader() {
      return words[0];
    }

    int named() {
      return words[1];
    }

    int[] members() {
      return Arrays.copyOfRange(words, 2, words.length);
    }
  }

  Introductions(Communicator all) {
    this.all = all;
  }

  /**
   * A collective of both groups, which gives the remote one's world ranks. Only the leader asks
   * {@code remoteLeader}.
   */
  int[] exchange(Comm local, int localLeader, IntSupplier remoteLeader, int tag) {
    Communicator group = local.communicator();
    // No card leaves until all members are here, so none can be taken for that of their last call.
    group.barrier();
    boolean leads = group.rank() == localLeader;
    int[] words = leads ? lead(local.Group(), remoteLeader.getAsInt(), tag).words : new int[0];
    int[] length = {words.length};
    group.broadcast(Buffer.of(length), localLeader);
    var theirs = new Card(tag, Arrays.copyOf(words, length[0]));
    group.broadcast(Buffer.of(theirs.words), localLeader);
    if (!leads && theirs.named() == all.rank()) {
      take(tag, stray -> stray.leader() == theirs.leader());
    }
    return theirs.members();
  }

  private Card lead(Group group, int named, int tag) {
    Buffer own =
        Buffer.concat(Buffer.of(new int[] {all.rank(), named}), Buffer.of(group.worldRanks()));
    all.isend(own, named, tag);
    Card theirs =
        take(tag, card -> Arrays.stream(card.members()).anyMatch(member -> member == named));
    if (theirs.leader() != named) {
      all.isend(own, theirs.leader(), tag);
    }
    return theirs;
  }

  private Card take(int tag, Predicate<Card> wanted) {
    while (true) {
      Optional<Card> found =
          early.stream().filter(card -> card.tag == tag && wanted.test(card)).findFirst();
      if (found.isPresent() && early.remove(found.get())) {
        return found.get();
      }
      io.parley.Message message = all.awaitMessage(Communicator.ANY_SOURCE, tag);
      var words = new int[(int) message.status().count()];
      message.ireceive(Buffer.of(words)).await();
      early.add(new Card(tag, words));
    }
  }
}

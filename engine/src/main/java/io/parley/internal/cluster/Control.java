package io.parley.internal.cluster;

import io.parley.internal.host.Contact;
import java.util.List;
import org.apache.pekko.actor.DeadLetterSuppression;

/**
 * What nodes tell each other through Artery. Any may be lost, so each is repeated and harmless
 * twice.
 */
public sealed interface Control extends ControlActor.Command, DeadLetterSuppression {
  NodeId from();

  /** Asks for the contact of the node with that uid, and not of a later one at its address. */
  record Hello(NodeId from, Contact contact, long wantedUid) implements Control {}

  record Welcome(NodeId from, Contact contact) implements Control {}

  /** The sender has given this node up for dead, and will not talk to it again. */
  record DeclaredDead(NodeId from, String cause) implements Control {}

  /** The sender has closed in good order. */
  record Leaving(NodeId from) implements Control {}

  /** A rank's post for explaining a hang, in Base64. */
  record Stalled(NodeId from, int rank, String stall) implements Control {}

  /** What nodes say while they form a group. */
  sealed interface AboutGroup extends Control {
    String group();
  }

  /** One call of join, which the ticket stands for. The rank is -1 for any. */
  record Bid(NodeId from, String group, long ticket, int size, int rank, Contact contact)
      implements AboutGroup {}

  /** A roster, by its id and its bids' tickets. */
  record Propose(NodeId from, String group, long roster, long ticket) implements AboutGroup {}

  record Accept(NodeId from, String group, long roster) implements AboutGroup {}

  /** The roster, in rank order. Its id is the group's context. */
  record Commit(NodeId from, String group, long roster, List<Bid> members) implements AboutGroup {}

  record Acknowledge(NodeId from, String group, long roster) implements AboutGroup {}

  /** These bids contradict each other. */
  record Refuse(NodeId from, String group, List<Long> tickets, String why) implements AboutGroup {}
}

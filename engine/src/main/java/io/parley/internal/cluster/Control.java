package io.parley.internal.cluster;

import io.parley.internal.group.Failure;
import io.parley.internal.host.Contact;
import java.util.List;
import org.apache.pekko.actor.DeadLetterSuppression;
import org.apache.pekko.util.ByteString;

/**
 * What nodes tell each other through Artery. Any may be lost, so each is repeated and harmless
 * twice.
 */
public sealed interface Control extends ControlActor.Command, DeadLetterSuppression {
  NodeId from();

  /**
   * How to reach the sender, and its number for their {@link Sessions session}.
   *
   * @param cause why it ended the session before; follows its name in a sentence
   */
  record Greeting(Contact contact, int session, String cause) {}

  /** Asks for the greeting of the node with that uid, and not of a later one at its address. */
  record Hello(NodeId from, Greeting greeting, long wantedUid) implements Control {}

  record Welcome(NodeId from, Greeting greeting) implements Control {}

  /** Answers a hello: the node with that uid cannot be met. The cause follows its name. */
  record Unavailable(NodeId from, long wantedUid, String cause) implements Control {}

  /**
   * A request that is repeated until it has its reply, and carried out once.
   *
   * @param after the call that must have been answered first, or 0
   * @param oldest the sender waits for no earlier call to this node
   */
  record Call(NodeId from, long id, long after, long oldest, ByteString request)
      implements Control {}

  /** The call has come, and will be answered. */
  record Working(NodeId from, long id) implements Control {}

  record Reply(NodeId from, long id, ByteString answer) implements Control {}

  record Rejection(NodeId from, long id, Failure failure) implements Control {}

  /** The sender has begun to shut down. */
  record Closing(NodeId from) implements Control {}

  /** The sender has given this node up for dead, and will not talk to it again. */
  record DeclaredDead(NodeId from, String cause) implements Control {}

  /** The sender has closed in good order. */
  record Leaving(NodeId from, String cause) implements Control {}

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

package io.parley.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.actor.RootActor;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ActorHostTest {
  /**
   * The simulator counts on it: a message that another thread delivers later looks like a deadlock.
   */
  @Test
  @Tag("long")
  void aMessageToANewRootIsReadyToRunWhenTellReturns() {
    ActorHost host = ActorHost.standalone();
    int late = 0;
    for (int i = 0; i < 20_000; i++) {
      try (ActorHost.ActorTree tree = host.admit()) {
        tree.root().tell(new RootActor.Stop());
        Runnable mailbox = tree.mailboxes().poll();
        if (mailbox == null) {
          late++;
        } else {
          tree.mailboxes().execute(mailbox);
        }
      }
    }
    assertThat(late).isZero();
  }
}

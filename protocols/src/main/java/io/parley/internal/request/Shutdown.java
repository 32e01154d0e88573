package io.parley.internal.request;

import io.parley.internal.channel.Channel;
import io.parley.internal.group.Failure;
import io.parley.internal.link.Departure;
import org.jspecify.annotations.Nullable;

/** The steps by which an endpoint's protocols end: in good order, at once, or after a crash. */
public final class Shutdown {
  private static final Failure UNEXPLAINED_CRASH = Failure.of("this rank's engine failed");

  private final Messenger messenger;
  private boolean closingChannels;
  private boolean crashUnfinished;
  private boolean abortTold;
  private @Nullable Failure terminal;

  Shutdown(Messenger messenger) {
    this.messenger = messenger;
  }

  /** The first step of closing: only sends, matched receives and collectives go on. */
  public void stopReceiving() {
    messenger.matcher.refuseUserTraffic(Failure.CLOSED);
    messenger.contexts.tellAll(owner -> owner.onClose(Failure.CLOSED));
  }

  public boolean hasOpenRequests() {
    return (!hasCrashed() && messenger.counters.openRequests > 0) || messenger.hasDeferredWork();
  }

  /** The second step: flushes each channel and says goodbye. */
  public void closeChannels() {
    closingChannels = true;
    messenger.peers.usedChannels().forEach(Channel::close);
  }

  /** This endpoint has told its peers of an abort, which they should hear before it goes. */
  public void noteAbortTold() {
    abortTold = true;
  }

  public boolean hasToldOfAbort() {
    return abortTold;
  }

  public boolean hasOpenChannels() {
    return !hasCrashed()
        && (messenger.channels.areAnyLinked()
            || messenger.peers.usedChannels().anyMatch(Channel::hasUnhandledCommands));
  }

  /**
   * The last step, or the only one: fails all that is open or starts later, and drops the links.
   */
  public void terminate(Failure why) {
    if (terminal != null) {
      return;
    }
    terminal = why;
    messenger.contexts.tellAll(owner -> owner.onClose(why));
    messenger.matcher.withdrawAll(why);
    // Through the actors, which wait until no peer can write to a buffer.
    messenger.inTransfer.all().forEach(request -> request.tell(new RequestEvent.Failed(why)));
    messenger.peers.usedChannels().forEach(channel -> channel.sever(Departure.left(channel.peer)));
  }

  /** What every new request fails with, once the endpoint has ended. */
  @Nullable Failure terminalFailure() {
    return terminal;
  }

  boolean isClosingChannels() {
    return closingChannels || terminal != null;
  }

  /** No actor can be trusted any more, so every request is failed directly. */
  void crash(Throwable bug) {
    terminal = UNEXPLAINED_CRASH;
    crashUnfinished = true;
    finishCrash();
  }

  /** A full heap may cut this short, and then the next service runs it again. */
  void finishCrash() {
    if (!crashUnfinished) {
      return;
    }
    Throwable bug = messenger.supervisor.crashCause();
    messenger.channels.abandon();
    Failure why = Failure.of("this rank's engine failed: " + bug);
    terminal = why;
    messenger.transport.abort("failed inside Parley: " + bug);
    messenger.matcher.withdrawAll(why);
    messenger.inTransfer.all().forEach(request -> request.finish(why));
    messenger.contexts.tellAll(owner -> owner.onClose(why));
    crashUnfinished = false;
  }

  private boolean hasCrashed() {
    return messenger.supervisor.crashCause() != null;
  }
}

package io.parley.internal.request;

import io.parley.internal.actor.ActorPool;
import io.parley.internal.actor.RootActor;
import io.parley.internal.actor.Supervisor;
import io.parley.internal.channel.Channels;
import io.parley.internal.link.Transport;
import io.parley.internal.remote.OneSided;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.apache.pekko.actor.typed.ActorRef;

/**
 * The protocol side of one endpoint: it holds the parts together, and makes them progress. It has
 * no thread and no clock. Whoever holds the endpoint's lock starts operations, calls {@link #poll}
 * and {@link #service}, and runs the mailboxes and the deferred work.
 */
public final class Messenger {
  /** What it needs of whoever drives it. */
  public interface Caretaker {
    /** Whether an application thread is waiting on this endpoint. */
    boolean isAttended();

    /** Only for choices that change nothing but speed. */
    long nowNs();

    /** Its caller is about to look again at memory that another core writes. */
    default void pause() {}

    /** There is now something for {@link #runDeferred}. */
    void noteWork();
  }

  public final Tuning tuning;
  final ProtocolTable table;
  public final Transport transport;
  public final OneSided oneSided;
  final Caretaker caretaker;
  public final Observer observer;
  public final Supervisor supervisor;
  final Channels channels;
  public final Counters counters = new Counters();
  final RequestTable inTransfer = new RequestTable();
  public final Peers peers = new Peers(this);
  public final Matcher matcher = new Matcher(this);
  public final Contexts contexts = new Contexts(this);
  public final Shutdown shutdown = new Shutdown(this);
  final ActorPool actors;
  final List<SlotWait> slotWaits = new ArrayList<>();

  private final ArrayDeque<Runnable> deferred = new ArrayDeque<>();
  private final ArrayDeque<Runnable> afterPoll = new ArrayDeque<>();
  private long activity;

  public Messenger(
      Tuning tuning,
      Transport transport,
      OneSided oneSided,
      ActorRef<RootActor.Command> root,
      Caretaker caretaker,
      Observer observer) {
    this.tuning = tuning;
    this.table = new ProtocolTable(tuning);
    this.transport = transport;
    this.oneSided = oneSided;
    this.caretaker = caretaker;
    this.observer = observer;
    this.supervisor = new Supervisor(root, shutdown::crash);
    this.channels =
        new Channels(
            transport,
            oneSided,
            supervisor,
            tuning.creditBytes(),
            tuning.shortcut(),
            tuning.crowded());
    this.actors = new ActorPool(supervisor);
  }

  /** Reads every link once, and advances transfers. */
  public void poll() {
    channels.poll();
    // Backwards, since each may remove itself, and its listener add another.
    for (int i = slotWaits.size() - 1; i >= 0; i = Math.min(i, slotWaits.size()) - 1) {
      slotWaits.get(i).poll();
    }
    if (oneSided.poll()) {
      activity++;
    }
    for (int due = afterPoll.size(); due > 0; due--) {
      afterPoll.remove().run();
    }
  }

  /** Does the periodic work. */
  public void service(long nowNs) {
    if (shutdown.terminalFailure() == null) {
      transport.service(nowNs, peers);
      oneSided.service(nowNs);
      contexts.service(nowNs);
    } else {
      shutdown.finishCrash();
    }
  }

  /** Leaves work for {@link #runDeferred}, where it is inside no frame handler or actor. */
  public void defer(Runnable work) {
    deferred.add(work);
    caretaker.noteWork();
  }

  /** Runs the oldest deferred work, and returns whether there was any. */
  public boolean runDeferred() {
    Runnable work = deferred.poll();
    if (work != null) {
      activity++;
      work.run();
    }
    return work != null;
  }

  /** Grows whenever something moves. Mailbox runs alone do not count. */
  public long activity() {
    return activity + channels.activity();
  }

  /** Whether there is work that no doorbell announces. */
  public boolean needsPolling() {
    return channels.haveFramesToWrite() || !afterPoll.isEmpty() || oneSided.needsPolling();
  }

  /** Leaves work until the links have been read once more. */
  void afterPoll(Runnable work) {
    afterPoll.add(work);
  }

  boolean hasDeferredWork() {
    return !deferred.isEmpty();
  }

  void noteActivity() {
    activity++;
  }

  /** As {@link Caretaker#pause}. */
  public void pause() {
    caretaker.pause();
  }
}

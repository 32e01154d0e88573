package io.parley.internal.job;

import io.parley.internal.diagnostics.HangWatch;
import io.parley.internal.diagnostics.StallStore;
import io.parley.internal.diagnostics.ThreadScanner;
import io.parley.internal.group.Group;
import io.parley.internal.host.InJvmHub;
import io.parley.internal.host.JobBoard;
import io.parley.internal.host.RankTransport;
import io.parley.internal.host.RingLinks;
import io.parley.internal.host.Site;
import io.parley.internal.runtime.Endpoint;
import io.parley.internal.runtime.Endpoints;
import io.parley.internal.runtime.Rank;
import io.parley.internal.runtime.RemoteMemories;
import io.parley.internal.settings.Settings;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of a launched job that this process runs: one, or all of this host's as threads.
 * Thread-safe.
 */
public final class HostedRanks {
  private final Path directory;
  private final Site site;

  /** The hub is for threads that are the whole job, and the rings for those that are a part. */
  private final @Nullable InJvmHub hub;

  private @Nullable RingLinks rings;
  private final boolean threads;

  public HostedRanks(Path directory, boolean threads) {
    this.directory = directory;
    this.site = Site.readFrom(directory);
    this.threads = threads;
    this.hub = threads && !site.spansHosts() ? new InJvmHub(site.size()) : null;
  }

  public List<Integer> ranks() {
    return site.ranksHere;
  }

  public Rank join(int number, Settings settings, ThreadScanner scanner) {
    boolean oneJvm = threads && settings.link == Settings.LinkChoice.AUTO;
    Group world = Group.world(number, site.size());
    String address = settings.bindAddress.isEmpty() ? site.address : settings.bindAddress;
    Endpoint endpoint =
        Endpoints.open(
            settings,
            world,
            site.ranksHere.size(),
            RemoteMemories.open(settings, oneJvm, address),
            () ->
                oneJvm && hub != null
                    ? hub.transportOf(number)
                    : new RankTransport(
                        directory, site, number, settings, oneJvm ? rings() : null));
    var rank = new Rank(endpoint, world);
    HangWatch.install(rank, StallStore.in(directory), scanner, settings.hangReport);
    return rank;
  }

  /** For a thread that has ended without joining. The launcher puts that on the board itself. */
  public void reportAbsence(int number, int status) {
    if (hub != null) {
      hub.transportOf(number)
          .abort("exited with status " + status + " before it called Parley.init()");
    }
  }

  private synchronized RingLinks rings() {
    if (rings == null) {
      rings = RingLinks.among(site, JobBoard.open(directory, site));
    }
    return rings;
  }
}

package io.parley.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.parley.internal.host.InJvmHub;
import io.parley.internal.link.Doorbell;
import io.parley.internal.link.Link;
import io.parley.internal.link.LinkException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** In-JVM links of a job too large for a ring between every pair. They begin as queues. */
class CrowdedRingLinkTest extends LinkContract {
  private static final int RANKS = 64;
  private static final int MIB = 1 << 20;

  private final InJvmHub hub = new InJvmHub(RANKS);

  @Override
  List<Link> open() throws LinkException {
    return List.of(hub.transportOf(0).connect(1), hub.transportOf(1).connect(0));
  }

  @Test
  void memoryGrowsWithTheRanksThoughEveryPairIsBusyAndNobodyReads() throws Exception {
    var job = new InJvmHub(RANKS);
    var links = new ArrayList<Link>();
    var frame = frame(64);
    long directBefore = directBytes();
    long held = 0;
    for (int from = 0; from < RANKS; from++) {
      for (int to = 0; to < RANKS; to++) {
        links.add(job.transportOf(from).connect(to));
        while (links.getLast().write(frame)) {
          held += frame.bytes();
        }
      }
    }
    assertThat(held).isBetween(RANKS * MIB / 2L, RANKS * 2L * MIB);
    assertThat(directBytes() - directBefore).isLessThan(RANKS * 2L * MIB);
    assertThat(links).as("links that were alive while they were measured").hasSize(RANKS * RANKS);
  }

  @Test
  void aSenderThatOthersCrowdedOutIsWokenWhenTheirLinksClose() throws Exception {
    Link crowding = hub.transportOf(2).connect(1);
    for (boolean taken = true; taken; ) {
      taken = crowding.write(frame(crowding.maxPayloadBytes()));
    }
    near.enqueue(frame(8));
    Doorbell doorbell = hub.transportOf(0).doorbell();
    doorbell.arm();
    assertThat(near.write()).isZero();

    hub.transportOf(1).connect(2).close();
    assertThat(doorbell.sleep(0)).as("rung").isTrue();
    for (int i = 0; i < 100; i++) {
      assertThat(crowding.write(frame(crowding.maxPayloadBytes()))).isTrue();
    }
    exchange();
    assertThat(far.received).hasSize(1);
  }

  private static long directBytes() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
        .filter(pool -> pool.getName().equals("direct"))
        .mapToLong(BufferPoolMXBean::getMemoryUsed)
        .sum();
  }
}

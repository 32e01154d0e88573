package io.parley.embedded;

import static io.parley.embedded.Nodes.get;
import static io.parley.embedded.Nodes.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.OperatingSystemMXBean;
import io.parley.PeerFailedException;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.IoUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;

/** The life of one cluster. JVMs are slow to start, so each step goes on from the one before. */
@Timeout(90)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@Tag("long")
class SeparateJvmsTest {
  private static final long GIB = 1L << 30;
  private static final int LARGE = 1 << 20;

  /** Well above the five seconds after which a silent member is unreachable. */
  private static final String SETTINGS = "parley.peer-timeout = 10s\n";

  private static final List<Child> started = new ArrayList<>();
  private static Child a;
  private static Child b;
  private static Child c;
  private static Child d;
  private static String lostReference;

  @BeforeAll
  @Timeout(90)
  static void startCluster() throws Exception {
    a = launch("");
    b = launch("");
    c = launch("");
    d = launch("");
    a.address = a.ask("enter");
    for (Child child : List.of(b, c, d)) {
      child.address = child.ask("enter " + a.address);
    }
    for (Child child : started) {
      child.await("status", "Up");
    }
  }

  @AfterAll
  static void endCluster() throws Exception {
    for (Child child : started) {
      child.kill();
      Nodes.directoriesOf(child.process.pid()).forEach(path -> IoUtil.delete(path.toFile(), true));
    }
  }

  @Test
  @Order(1)
  void nodesFetchWithNoGroupAndThenJoin() throws Exception {
    assertThat(b.ask("fetch " + a.ask("offer " + LARGE))).isEqualTo("intact");
    join("all", a, b, c, d);
    assertAllCounted("all", a, b, c, d);
  }

  @Test
  @Order(2)
  void threeGibibytesMoveWhileActorsPing() throws Exception {
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    assumeTrue(memory > 11 * GIB, "needs a machine with 12 GiB");
    String ref = c.ask("offer " + 3 * GIB);
    c.ask("partner " + d.address);
    d.ask("partner " + c.address);
    until("pings flow", () -> Long.parseLong(d.ask("pings")) > 10);
    assertThat(d.ask("fetch " + ref)).isEqualTo("intact amid pings");
    c.ask("partner");
    d.ask("partner");
    for (Child child : started) {
      assertThat(child.ask("alarms")).as("members found unreachable").isEqualTo("0");
    }
  }

  @Test
  @Order(3)
  void beingUnreachableForLessThanThePeerTimeoutFailsNothing() throws Exception {
    String ref = b.ask("offer " + LARGE);
    b.signal("STOP");
    var receive = a.start("receive all 1 8");
    var send = a.start("send all 1 " + LARGE);
    var fetch = a.start("fetch " + ref);
    try {
      a.await("unreachable", "1");
      assertThat(List.of(receive, send, fetch)).noneMatch(CompletableFuture::isDone);
    } finally {
      b.signal("CONT");
    }
    assertThat(b.ask("send all 0 8")).isEqualTo("8");
    assertThat(b.ask("receive all 0 " + LARGE)).isEqualTo("intact");
    assertThat(Nodes.all(List.of(receive, send, fetch)))
        .containsExactly("intact", "" + LARGE, "intact");
    assertAllCounted("all", a, b, c, d);
    a.await("unreachable", "0");
  }

  @Test
  @Order(4)
  void aKilledNodeFailsWhatNeedsItByName() throws Exception {
    join("trio", a, c, b);
    lostReference = c.ask("offer 8");
    var needingRank1 =
        List.of(
            a.start("receive trio 1 8"),
            b.start("send trio 1 " + LARGE),
            a.start("read trio 1"),
            b.start("write trio 1"));
    var needingRank2 = List.of(a.start("count all"), b.start("count all"), d.start("count all"));
    for (Child survivor : List.of(a, b, d)) {
      assertThat(survivor.ask("status")).as("after it has started the above").isEqualTo("Up");
    }
    c.kill();

    for (var pending : needingRank1) {
      assertPeerFailed(get(pending), "rank 1", c.address);
    }
    assertPeerFailed(a.ask("send trio 1 8"), "rank 1", c.address);
    assertPeerFailed(b.ask("receive trio 1 8"), "rank 1", c.address);
    assertThat(a.ask("send trio 2 8")).isEqualTo("8");
    assertThat(b.ask("receive trio 0 8")).isEqualTo("intact");

    for (var pending : needingRank2) {
      assertPeerFailed(get(pending), "rank 2");
    }
    for (Child survivor : List.of(a, b, d)) {
      assertPeerFailed(survivor.ask("count all"), "rank 2");
    }
    assertPeerFailed(a.ask("fetch " + lostReference), c.address, "died");
    until("survivors have deleted its files", () -> Nodes.directoriesOf(c.process.pid()).isEmpty());
  }

  @Test
  @Order(5)
  void aNodeRestartedOnTheSameAddressIsANewOne() throws Exception {
    String address = c.address;
    c =
        launch(
            "pekko.remote.artery.canonical.port = "
                + address.substring(address.lastIndexOf(':') + 1));
    c.address = c.ask("enter " + a.address);
    assertThat(c.address).isEqualTo(address);
    c.await("status", "Up");

    String ref = c.ask("offer 8");
    assertThat(a.ask("fetch " + ref)).isEqualTo("intact");
    assertPeerFailed(a.ask("fetch " + lostReference), address);
    assertPeerFailed(c.ask("fetch " + lostReference), address);
    assertPeerFailed(a.ask("send all 2 8"), "rank 2");
    join("all", a, b, c, d);
    assertAllCounted("all", a, b, c, d);
  }

  @Test
  @Order(6)
  void aNodeThatLeavesFailsWhatNeedsItAndLeavesNoFile() throws Exception {
    String ref = d.ask("offer 8");
    var receive = a.start("receive all 3 8");
    assertThat(d.ask("send all 1 8")).isEqualTo("8");
    d.leave();
    assertPeerFailed(get(receive), "rank 3");
    assertPeerFailed(a.ask("fetch " + ref), d.address);
    assertThat(b.ask("receive all 3 8")).isEqualTo("intact");
    assertThat(Nodes.directoriesOf(d.process.pid())).isEmpty();
  }

  @Test
  @Order(7)
  void aLongStopFailsByNameAndHealsAndAWeaklyUpMemberJoinsMeanwhile() throws Exception {
    String ref = c.ask("offer 8");
    var atTheStopped = c.start("receive all 0 8");
    assertThat(c.ask("status")).isEqualTo("Up");
    c.signal("STOP");
    var receive = a.start("receive all 2 8");
    var fetch = b.start("fetch " + ref);

    Child late = launch("");
    a.await("unreachable", "1");
    late.address = late.ask("enter " + a.address);
    late.await("status", "WeaklyUp");
    join("weak", late, a, b);
    assertAllCounted("weak", late, a, b);

    assertPeerFailed(get(receive), "rank 2", c.address, "parley.peer-timeout");
    assertPeerFailed(get(fetch), c.address, "parley.peer-timeout");
    c.signal("CONT");
    // It hears of the verdict through Artery, from its group or by its link, whichever is first.
    assertPeerFailed(get(atTheStopped), "parley.peer-timeout");
    assertThat(get(atTheStopped)).containsPattern(StoppedNodeTest.OWN_SILENCE);
    for (Child child : List.of(a, b, c)) {
      child.await("unreachable", "0");
    }
    assertThat(b.ask("fetch " + ref)).isEqualTo("intact");
    assertThat(c.ask("fetch " + a.ask("offer " + LARGE))).isEqualTo("intact");
    join("healed", a, b, c);
    assertAllCounted("healed", a, b, c);
    assertAllCounted("weak", late, a, b);
  }

  private static Child launch(String settings) throws IOException {
    started.add(new Child(SETTINGS + settings));
    return started.getLast();
  }

  private static void join(String group, Child... members) throws Exception {
    var ranks =
        IntStream.range(0, members.length)
            .mapToObj(
                rank -> members[rank].start("join " + group + " " + members.length + " " + rank))
            .toList();
    for (int rank = 0; rank < members.length; rank++) {
      assertThat(get(ranks.get(rank))).isEqualTo("" + rank);
    }
  }

  private static void assertAllCounted(String group, Child... members) throws Exception {
    for (var count : Stream.of(members).map(member -> member.start("count " + group)).toList()) {
      assertThat(get(count)).isEqualTo("" + members.length);
    }
  }

  private static void assertPeerFailed(String answer, String... words) {
    assertThat(answer).startsWith("!" + PeerFailedException.class.getName()).contains(words);
  }
}

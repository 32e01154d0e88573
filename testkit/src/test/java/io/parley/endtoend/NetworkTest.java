package io.parley.endtoend;

import static io.parley.endtoend.Talk.receiveInt;
import static io.parley.endtoend.Talk.sendInt;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What only the links between hosts could get wrong: they collect bytes, and hold sockets. */
class NetworkTest {
  private static final String LINKS = "io.parley.endtoend.Job#networkVariants";

  /** 127.0.0.1, as the kernel lists it for IPv4 and for IPv6. */
  private static final String LOOPBACK = "(0000000000000000FFFF0000)?0100007F:\\p{XDigit}{4}";

  @ParameterizedTest(name = "{0}")
  @MethodSource(LINKS)
  void aBurstOfSendsLeavesThoughTheSenderMakesNoFurtherCall(Job job) {
    var received = new CountDownLatch(1);
    job.run(
        world -> {
          world.barrier();
          var sends = new ArrayList<Request>();
          for (int i = 0; i < 20; i++) {
            sends.add(world.isend(Buffer.of(new int[] {i}), 1, 0));
          }
          received.await();
          sends.forEach(Request::await);
        },
        world -> {
          world.barrier();
          try {
            for (int i = 0; i < 20; i++) {
              assertThat(receiveInt(world, 0, 0)).isEqualTo(i);
            }
          } finally {
            received.countDown();
          }
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource(LINKS)
  void whatARankSentJustBeforeItLeftArrives(Job job) {
    int messages = 200;
    job.runWithoutFinalBarrier(
        world -> {
          for (int i = 0; i < messages; i++) {
            world.send(Buffer.of(new byte[Job.E]), 1, i);
          }
        },
        world -> {
          for (int i = 0; i < messages; i++) {
            assertThat(world.receive(Buffer.of(new byte[Job.E]), 0, i).count()).isEqualTo(Job.E);
          }
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource(LINKS)
  void everySocketIsBoundToLoopback(Job job) throws IOException {
    Set<String> before = descriptors();
    job.run(
        2,
        world -> {
          world.barrier();
          Set<String> made = descriptors();
          made.removeAll(before);
          assertThat(localAddressesOf(made))
              .hasSizeGreaterThanOrEqualTo(4)
              .allMatch(address -> address.matches(LOOPBACK));
        });
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource(LINKS)
  void noThreadOrDescriptorOutlivesAJob(Job job) throws Exception {
    // The JDK opens some descriptors once, and keeps them.
    job.run(2, NetworkTest::talkAndIdle);
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    Set<String> before = descriptors();

    job.run(2, NetworkTest::talkAndIdle);
    Throwable thrown =
        catchThrowable(
            () ->
                job.run(
                    2,
                    world -> {
                      talkAndIdle(world);
                      if (world.rank() == 1) {
                        throw new ArithmeticException();
                      }
                    }));

    assertThat(thrown).isInstanceOf(ArithmeticException.class);
    assertThat(descriptors()).isSubsetOf(before);
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      // Pooled threads end once they are idle, but the JDK's own stay.
      if (!threads.contains(thread) && !thread.getName().startsWith("ForkJoinPool")) {
        assertThat(thread.join(Duration.ofSeconds(10))).as("%s has ended", thread).isTrue();
      }
    }
  }

  /** Idle for long enough that a thread watches the sockets. */
  private static void talkAndIdle(Communicator world) throws InterruptedException {
    sendInt(world, 7, 1 - world.rank(), 0);
    assertThat(receiveInt(world, 1 - world.rank(), 0)).isEqualTo(7);
    Thread.sleep(30);
  }

  /** Sockets, selectors and the job's files, each as its number and what it refers to. */
  private static Set<String> descriptors() throws IOException {
    var open = new HashSet<String>();
    try (Stream<Path> all = Files.list(Path.of("/proc/self/fd"))) {
      for (Path descriptor : all.toList()) {
        try {
          String target = Files.readSymbolicLink(descriptor).toString();
          if (target.matches("socket:.*|anon_inode:.*|.*/parley-[^/]*/.*")) {
            open.add(descriptor.getFileName() + " " + target);
          }
        } catch (NoSuchFileException _) {
          // It has just closed.
        }
      }
    }
    return open;
  }

  private static List<String> localAddressesOf(Set<String> descriptors) throws IOException {
    var addresses = new ArrayList<String>();
    for (String name : List.of("tcp", "tcp6", "udp", "udp6")) {
      Path table = Path.of("/proc/self/net", name);
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] fields = line.strip().split("\\s+", -1);
        if (descriptors.stream().anyMatch(open -> open.endsWith("socket:[" + fields[9] + "]"))) {
          addresses.add(fields[1]);
        }
      }
    }
    return addresses;
  }
}

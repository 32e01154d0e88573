package io.parley.samples.launcher;

import java.io.File;
import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What this process holds after a collection. */
record Footprint(
    long heapKib,
    long directKib,
    long residentKib,
    long threads,
    long mappings,
    long sharedMappings,
    long descriptors) {
  /** For the JVM's own caches and pools. One leak in each repetition is far above it. */
  private static final Footprint SLACK = new Footprint(1024, 512, 64 << 10, 4, 48, 2, 2);

  private static final int LOOKS = 50;

  static Footprint measure() throws IOException, InterruptedException {
    System.gc();
    Thread.sleep(200); // For cleaners, and for peers to unmap closed arenas.
    System.gc();
    List<String> maps = Files.readAllLines(Path.of("/proc/self/maps"));
    return new Footprint(
        ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 10,
        ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum()
            >> 10,
        status("VmRSS:"),
        status("Threads:"),
        maps.size(),
        maps.stream().filter(line -> line.contains(" rw-s ")).count(),
        new File("/proc/self/fd").list().length);
  }

  /** Prints this and the present one, and throws unless that settles at this level. */
  void requireStillHolds() throws IOException, InterruptedException {
    Footprint now = measure();
    for (int look = 1; look < LOOKS && !covers(now); look++) {
      now = measure();
    }
    Traffic.require(covers(now), this + " grew to " + now);
    System.out.println("flat from " + this + " to " + now);
  }

  private boolean covers(Footprint later) {
    return later.heapKib <= heapKib + SLACK.heapKib
        && later.directKib <= directKib + SLACK.directKib
        && later.residentKib <= residentKib + SLACK.residentKib
        && later.threads <= threads + SLACK.threads
        && later.mappings <= mappings + SLACK.mappings
        && later.sharedMappings <= sharedMappings + SLACK.sharedMappings
        && later.descriptors <= descriptors + SLACK.descriptors;
  }

  private static long status(String key) throws IOException {
    return Files.readAllLines(Path.of("/proc/self/status")).stream()
        .filter(line -> line.startsWith(key))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
        .findFirst()
        .orElseThrow();
  }
}

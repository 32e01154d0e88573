package io.parley.samples.bench;

import com.sun.management.ThreadMXBean;
import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.samples.common.Sizes;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Locale;

/**
 * One pattern at one size, as this rank saw it.
 *
 * @param medianUs like the percentiles, for one message or allreduce
 * @param allocatedBytes on the heap by the calling thread, for one step
 */
record Measurement(
    Pattern pattern,
    int bytes,
    int steps,
    double medianUs,
    double p99Us,
    double p999Us,
    long allocatedBytes) {
  static final String CSV_HEADER =
      "test,bytes,samples,median_us,p99_us,p99.9_us,mb_per_s,allocated_bytes";
  static final String TABLE_HEADER =
      String.format(
          "%-10s%10s%10s%12s%12s%12s%11s%11s",
          "test", "size", "samples", "median us", "99% us", "99.9% us", "MB/s", "B alloc");

  private static final int MIN_STEPS = 5;
  private static final int MAX_STEPS = 1_000_000;
  private static final ThreadMXBean THREADS =
      ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

  /** A collective. Rank 0 sizes each round by the last, until one has lasted about long enough. */
  static Measurement take(
      Communicator world, Pattern pattern, int bytes, Runnable step, long wantedNs) {
    for (int[] steps = {MIN_STEPS}; ; ) {
      var samplesNs = new long[steps[0]];
      step.run();
      world.barrier();
      long allocated = -THREADS.getCurrentThreadAllocatedBytes();
      long elapsedNs = time(step, samplesNs);
      allocated += THREADS.getCurrentThreadAllocatedBytes();

      double factor = (double) wantedNs / Math.max(1, elapsedNs);
      boolean enough = factor < 1.5 || steps[0] == MAX_STEPS;
      steps[0] = enough ? 0 : (int) Math.min(MAX_STEPS, steps[0] * Math.min(factor, 30));
      world.broadcast(Buffer.of(steps), 0);
      if (steps[0] == 0) {
        return of(pattern, bytes, samplesNs, allocated);
      }
    }
  }

  static Measurement of(Pattern pattern, int bytes, long[] samplesNs, long allocatedBytes) {
    Arrays.sort(samplesNs);
    double scale = 1e-3 / pattern.messages(bytes);
    int count = samplesNs.length;
    return new Measurement(
        pattern,
        bytes,
        count,
        scale * samplesNs[Math.ceilDiv(count, 2) - 1],
        scale * samplesNs[count - count / 100 - 1],
        scale * samplesNs[count - count / 1000 - 1],
        Math.round((double) allocatedBytes / count));
  }

  double megabytesPerSecond() {
    return bytes / medianUs;
  }

  String csvLine() {
    return format("%s,%s,%d,%.3f,%.3f,%.3f,%.1f,%d", Integer.toString(bytes));
  }

  String tableLine() {
    return format("%-10s%10s%10d%12.2f%12.2f%12.2f%11.0f%11d", Sizes.format(bytes));
  }

  private String format(String line, String size) {
    return String.format(
        Locale.ROOT,
        line,
        pattern,
        size,
        steps,
        medianUs,
        p99Us,
        p999Us,
        megabytesPerSecond(),
        allocatedBytes);
  }

  private static long time(Runnable step, long[] samplesNs) {
    long startNs = System.nanoTime();
    long lastNs = startNs;
    for (int i = 0; i < samplesNs.length; i++) {
      step.run();
      long nowNs = System.nanoTime();
      samplesNs[i] = nowNs - lastNs;
      lastNs = nowNs;
    }
    return lastNs - startNs;
  }
}

package io.parley.samples.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Parley;
import io.parley.samples.common.Arguments;
import io.parley.samples.common.OutputFile;
import io.parley.samples.common.WholeNumber;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

/** Measures this installation. Rank 0 keeps the time, speaks and writes. */
@Command(
    name = "bench",
    description = "Measure latency, bandwidth and allreduce by message size.",
    footer = "%nExample:%n  parley bench --memory shared --sizes 8-1m --plot bench.png")
public final class Bench {
  private static final int WARM_UP_PASSES = 3;

  /** Where the messages lie. */
  enum Memory {
    HEAP,
    NATIVE,
    SHARED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--tests",
      paramLabel = "TEST",
      split = ",",
      description = "Some of ${COMPLETION-CANDIDATES} (default: all).")
  List<Pattern> patterns = List.of(Pattern.values());

  @Option(
      names = "--sizes",
      paramLabel = "SIZES",
      converter = SizeList.Converter.class,
      defaultValue = "8,64,512,4k,32k,256k,2m,16m",
      description = "Bytes, as a list or a range such as 8-32m (default: ${DEFAULT-VALUE}).")
  SizeList sizes = new SizeList(List.of());

  @Option(
      names = "--memory",
      paramLabel = "KIND",
      description = "heap (arrays; the default), native (any arena) or shared (newArena).")
  Memory memory = Memory.HEAP;

  @Option(
      names = "--millis",
      paramLabel = "MS",
      converter = Millis.class,
      description = "About how long each row is timed (default: ${DEFAULT-VALUE}).")
  int millis = 200;

  @Option(
      names = "--csv",
      paramLabel = "FILE",
      converter = OutputFile.Converter.class,
      description = "Write the table here.")
  @Nullable OutputFile csv;

  @Option(
      names = "--plot",
      paramLabel = "FILE.png",
      converter = OutputFile.Converter.class,
      description = "Draw it here.")
  @Nullable OutputFile plot;

  public static void main(String[] args) {
    int status;
    try (Communicator world = Parley.init()) {
      status = Arguments.parse(new Bench(), args).run(world);
    }
    System.exit(status);
  }

  int run(Communicator world) {
    boolean speaks = world.rank() == 0;
    // Rank 0 decides, since another host may see other files.
    int[] status = {speaks ? check(world.size()) : ExitCode.OK};
    world.broadcast(Buffer.of(status), 0);
    if (status[0] != ExitCode.OK) {
      return speaks ? status[0] : ExitCode.OK;
    }
    List<Measurement> results;
    try (Arena arena = memory == Memory.SHARED ? world.newArena() : Arena.ofShared()) {
      Buffer out = pool(arena);
      Buffer in = pool(arena);
      for (int pass = 1; pass <= WARM_UP_PASSES; pass++) {
        if (speaks) {
          System.err.println("Warming up the JIT compiler, pass " + pass + " of " + WARM_UP_PASSES);
        }
        List<Measurement> _ = pass(world, out, in, false);
      }
      if (speaks) {
        System.out.println(
            world.size()
                + " ranks, "
                + memory
                + " memory, link "
                + System.getProperty("parley.link", "auto"));
        System.out.println(Measurement.TABLE_HEADER);
      }
      results = pass(world, out, in, speaks);
    }
    return !speaks || write(results) ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private int check(int ranks) {
    if (ranks == 1) {
      return refuse("it takes two ranks or more; pass -n 2");
    } else if (patterns.isEmpty()) {
      return refuse("--tests names none of " + List.of(Pattern.values()));
    } else if (csv != null && plot != null && csv.isSameAs(plot.path())) {
      return refuse("--csv and --plot both name " + csv + "; give each its own file");
    }
    return ExitCode.OK;
  }

  private static int refuse(String why) {
    System.err.println("bench: " + why);
    return ExitCode.USAGE;
  }

  private List<Measurement> pass(Communicator world, Buffer out, Buffer in, boolean shown) {
    var results = new ArrayList<Measurement>();
    for (Pattern pattern : EnumSet.copyOf(patterns)) {
      for (int bytes : sizes.bytes()) {
        Runnable step = pattern.step(world, out, in, bytes);
        results.add(Measurement.take(world, pattern, bytes, step, millis * 1_000_000L));
        if (shown) {
          System.out.println(results.getLast().tableLine());
        }
      }
    }
    return results;
  }

  /** Written once, so that every page exists. */
  private Buffer pool(Arena arena) {
    int bytes =
        sizes.bytes().stream()
            .mapToInt(size -> size * Pattern.BANDWIDTH.messages(size))
            .max()
            .orElseThrow();
    MemorySegment pool =
        memory == Memory.HEAP
            ? MemorySegment.ofArray(new double[bytes / Double.BYTES])
            : arena.allocate(bytes, 4096);
    return Buffer.of(pool.fill((byte) 0x3f), JAVA_DOUBLE);
  }

  private boolean write(List<Measurement> results) {
    String table =
        results.stream()
            .map(Measurement::csvLine)
            .collect(Collectors.joining("\n", Measurement.CSV_HEADER + "\n", "\n"));
    boolean tabled = csv == null || csv.write(out -> out.write(table.getBytes(UTF_8)));
    return (plot == null || plot.write(Plot.draw(results))) && tabled;
  }

  static final class Millis extends WholeNumber {
    Millis() {
      super(1, 60_000);
    }
  }
}

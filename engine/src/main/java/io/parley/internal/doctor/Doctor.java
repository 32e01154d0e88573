package io.parley.internal.doctor;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.internal.job.LocalJob;
import io.parley.internal.rdma.fabric.LibfabricMemory;
import io.parley.internal.remote.RemoteMemory;
import io.parley.internal.remote.RemoteMemoryException;
import io.parley.internal.remote.RemoteSegments;
import io.parley.internal.request.ProtocolTable;
import io.parley.internal.runtime.RemoteMemories;
import io.parley.internal.settings.Settings;
import io.parley.internal.wire.Backend;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * Tries each link and back end, says why any does not work and what to do, then prints the table.
 */
public final class Doctor {
  private final Map<String, String> overrides;
  private final Settings settings;
  private final Consumer<String> out;

  /** {@code overrides} are settings, as given with -D. */
  public Doctor(Map<String, String> overrides, Consumer<String> out) {
    this.overrides = overrides;
    this.settings = Settings.load(overrides);
    this.out = out;
  }

  /** Returns whether a job can run at all. */
  public boolean examine() {
    out.accept("Links");
    print("in-jvm", tryLink("auto", "between ranks that are threads"), "");
    Finding ipc = tryLink("ipc", "between processes on this host");
    print(
        "ipc",
        ipc,
        "Launched jobs cannot run. Give /dev/shm room: 10 MiB for each rank, and four times"
            + " parley.aeron.term-length for each peer that it talks to.");
    out.accept("\nRemote memory");
    var working = new EnumMap<Backend, RemoteMemory>(Backend.class);
    try {
      for (Backend backend : List.of(Backend.MAPPED, Backend.CMA, Backend.LIBFABRIC)) {
        print(backend.toString(), tryBackend(backend, working), advice(backend));
      }
      List<Backend> wanted = RemoteMemories.wanted(settings);
      List<RemoteMemory> used =
          wanted.stream().filter(working::containsKey).map(working::get).toList();
      out.accept("\nProtocols between two processes on this host");
      new ProtocolChart(new ProtocolTable(settings.tuning(2)), used).lines().forEach(out);
      out.accept(
          ("  Set by parley.eager-limit, parley.rendezvous and parley.remote-memory. A"
                  + " layout of more than %s\n  segments, or of segments under %s bytes, counts"
                  + " as heap.")
              .formatted(RemoteSegments.MAX_SEGMENTS, settings.transfers.minSegmentBytes()));
      out.accept("\nBetween the hosts of a job");
      out.accept(
          "  "
              + betweenHosts(
                  used.stream().anyMatch(memory -> memory.backend() == Backend.LIBFABRIC)));
      return ipc.works()
          && (settings.remoteMemory == Settings.MemoryChoice.AUTO || used.size() == wanted.size());
    } finally {
      working.values().forEach(RemoteMemory::close);
    }
  }

  private String betweenHosts(boolean hasLibfabric) {
    String link = settings.link.forcesNetwork() ? settings.link.name() : "TCP";
    if (settings.tls.encrypts(true)) {
      return "Every message goes through TLS over "
          + link
          + "."
          + (hasLibfabric ? " RDMA would need parley.tls = off." : "");
    }
    return "Messages go unencrypted over "
        + link
        + (settings.link.forcesNetwork() ? "" : ", or UDP with jumbo frames")
        + (hasLibfabric
            ? ". Large ones in newArena() memory use libfabric, with each peer that it proves to"
                + " reach."
            : ". RDMA is not used.");
  }

  private Finding tryLink(String link, String use) {
    var forced = new HashMap<>(overrides);
    forced.putAll(Map.of("parley.link", link, "parley.remote-memory", "none"));
    try {
      LocalJob.with(Settings.load(forced), () -> Parley.run(2, Communicator::barrier));
      return new Finding(true, use);
    } catch (RuntimeException failure) {
      return Finding.failed(failure);
    }
  }

  private Finding tryBackend(Backend backend, Map<Backend, RemoteMemory> working) {
    RemoteMemory memory = null;
    try {
      memory = RemoteMemories.open(backend, settings, settings.bindAddress);
      String problem = Prober.probe(memory, overrides);
      if (problem != null) {
        return new Finding(false, problem);
      }
      working.put(backend, memory);
      return new Finding(true, use(memory));
    } catch (RemoteMemoryException | IOException failure) {
      return Finding.failed(failure);
    } finally {
      if (memory != null && !working.containsKey(backend)) {
        memory.close();
      }
    }
  }

  private String use(RemoteMemory memory) {
    return switch (memory.backend()) {
      case IN_JVM, MAPPED -> "gets and puts of newArena() memory";
      case CMA -> "gets of any native memory";
      case LIBFABRIC -> {
        var fabric = (LibfabricMemory) memory;
        yield "provider "
            + fabric.provider()
            + (RemoteMemories.wanted(settings).contains(Backend.LIBFABRIC)
                ? ""
                : "; not used, since only RDMA hardware is chosen unless parley.remote-memory ="
                    + " libfabric")
            + fabric.passedOver().stream()
                .map(reason -> "\n" + " ".repeat(13) + reason)
                .collect(Collectors.joining());
      }
    };
  }

  private static String advice(Backend backend) {
    return switch (backend) {
      case IN_JVM, MAPPED ->
          "Memory from newArena() is then no faster than other native memory. Run all ranks as one"
              + " user, in one pid namespace, with /proc mounted.";
      case CMA ->
          "Large messages from native memory are then streamed, which takes the sender's processor"
              + " too. Use newArena() memory, or allow process_vm_readv: sysctl"
              + " kernel.yama.ptrace_scope=0, or docker run --cap-add SYS_PTRACE.";
      case LIBFABRIC ->
          LibfabricMemory.hasHardware()
              ? "This host's RDMA device is then not used, and messages are streamed. It needs an"
                  + " IP address, and a memlock limit of 128 MiB or more for each rank (ulimit"
                  + " -l)."
              : "RDMA devices are then not used. Without such a device, nothing is lost.";
    };
  }

  private void print(String name, Finding finding, String advice) {
    out.accept(
        String.format(
            Locale.ROOT,
            "  %-11s%s: %s",
            name,
            finding.works() ? "works" : "unavailable",
            finding.detail()));
    if (!finding.works() && !advice.isEmpty()) {
      out.accept(" ".repeat(13) + advice);
    }
  }
}

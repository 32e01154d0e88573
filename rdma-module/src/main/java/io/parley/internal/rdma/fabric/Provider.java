package io.parley.internal.rdma.fabric;

import io.parley.internal.remote.RemoteMemoryException;
import java.util.List;
import java.util.stream.Stream;

/** The providers that Parley opens, best first. */
enum Provider {
  EFA("efa", true),
  VERBS("verbs", true),
  /** What libfabric 2 calls "tcp". */
  NET("net", false),
  TCP("tcp", false),
  SOCKETS("sockets", false);

  final String label;
  final boolean hardware;

  Provider(String label, boolean hardware) {
    this.label = label;
    this.hardware = hardware;
  }

  static List<Provider> hardware() {
    return Stream.of(values()).filter(provider -> provider.hardware).toList();
  }

  /** Those that a setting allows: all for "", else the one that it names, as in "tcp;ofi_rxm". */
  static List<Provider> named(String name) throws RemoteMemoryException {
    List<Provider> named =
        Stream.of(values())
            .filter(
                p -> name.isEmpty() || name.equals(p.label) || name.equals(p.label + ";ofi_rxm"))
            .toList();
    if (named.isEmpty()) {
      String why =
          name.equals("shm")
              ? "it checks no key, takes the JVM's signal handlers, and leaves files behind;"
                  + " the mapped and cma back ends do its work"
              : "Parley does not know it";
      throw new RemoteMemoryException(
          "the libfabric provider \"%s\" is refused: %s. Choose one of %s"
              .formatted(name, why, List.of(values())));
    }
    return named;
  }

  @Override
  public String toString() {
    return label;
  }
}

/**
 * Parley's API. Its other jars, and most of its dependencies, are automatic modules, which come
 * with any one of them. They cannot ask for the named modules that they need, so this one does.
 */
open module io.parley {
  requires transitive pekko.actor.typed;
  requires java.logging;
  requires java.management;
  requires jdk.jfr;
  requires jdk.management;
  requires jdk.unsupported;
  requires org.slf4j;

  exports io.parley;
  exports io.parley.internal.diagnostics to
      io.parley.testkit;
  exports io.parley.internal.runtime to
      io.parley.testkit;
  exports io.parley.internal.util to
      io.parley.testkit;
}

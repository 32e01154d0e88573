package io.parley.internal.launcher.process;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;

/** Signals, for which Java has no standard interface. */
public final class Signals {
  private Signals() {}

  /** Replaces what this JVM does on a signal, such as TERM. */
  public static void handle(String name, Runnable handler) {
    try {
      // By name, since javac's warning on these classes cannot be suppressed.
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      Object proxy =
          Proxy.newProxyInstance(
              Signals.class.getClassLoader(),
              new Class<?>[] {handlerType},
              (_, _, _) -> {
                handler.run();
                return null;
              });
      signal
          .getMethod("handle", signal, handlerType)
          .invoke(null, signal.getConstructor(String.class).newInstance(name), proxy);
    } catch (ReflectiveOperationException _) {
      // Under -Xrs the JVM leaves signals to the system, which ends this process.
    }
  }

  static void send(String name, List<ProcessHandle> processes) {
    var command = new ArrayList<>(List.of("sh", "-c", "kill -s \"$@\"", "parley", name));
    processes.forEach(process -> command.add(Long.toString(process.pid())));
    try {
      new ProcessBuilder(command)
          .redirectError(ProcessBuilder.Redirect.DISCARD)
          .start()
          .onExit()
          .join();
    } catch (IOException failure) {
      System.err.println("parley: cannot pass SIG" + name + " on: " + failure.getMessage());
    }
  }
}

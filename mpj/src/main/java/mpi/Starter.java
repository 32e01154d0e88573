package mpi;

import io.parley.Communicator;
import io.parley.Parley;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * What {@code parley mpjrun} runs on each rank. It gives the program's {@code main} its rank, the
 * job's size and the device.
 */
final class Starter {
  static final int LEADING_ARGUMENTS = 3;

  private Starter() {}

  /** Takes the program's class, the device, and the program's own arguments. */
  static void main(String[] args) throws Throwable {
    Method main = mainOf(args[0]);
    Communicator world = Parley.init();
    MPI.joinedByStarter = world;
    String[] arguments =
        Stream.concat(
                Stream.of(Integer.toString(world.rank()), Integer.toString(world.size())),
                Arrays.stream(args).skip(1))
            .toArray(String[]::new);
    try {
      main.invoke(null, (Object) arguments);
    } catch (InvocationTargetException thrown) {
      throw thrown.getTargetException();
    }
  }

  private static Method mainOf(String className) {
    try {
      Method main =
          Class.forName(className, false, Thread.currentThread().getContextClassLoader())
              .getMethod("main", String[].class);
      if (!Modifier.isStatic(main.getModifiers())) {
        throw new NoSuchMethodException();
      }
      main.setAccessible(true);
      return main;
    } catch (ClassNotFoundException _) {
      throw new MPIException(
          "there is no class "
              + className
              + " on the class path; give its directory or jar with -cp");
    } catch (NoSuchMethodException _) {
      throw new MPIException(
          className
              + " has no method public static void main(String[]); start other forms with parley"
              + " run");
    }
  }
}

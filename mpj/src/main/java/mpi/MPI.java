package mpi;

import io.parley.Communicator;
import io.parley.Parley;
import io.parley.ParleyException;
import io.parley.PeerFailedException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import mpi.Op.Operands;
import org.jspecify.annotations.Nullable;

/** Starts and ends a rank, and holds the constants. Each rank has its own copy of this class. */
public final class MPI {
  /** No rank, count, colour or topology. */
  public static final int UNDEFINED = -1;

  /** As the source of a receive or probe: whichever rank sends. */
  public static final int ANY_SOURCE = -2;

  /** As the tag of a receive or probe: any tag. */
  public static final int ANY_TAG = -2;

  /** A call with this rank moves nothing, and completes at once. */
  public static final int PROC_NULL = -3;

  /** The same communicator, or groups with the same members in the same order. */
  public static final int IDENT = 0;

  /** The same members in another order. */
  public static final int SIMILAR = 1;

  /** Other members. */
  public static final int UNEQUAL = 2;

  /** Two communicators with identical groups. */
  public static final int CONGRUENT = 3;

  /** The topology of a {@link Graphcomm}. */
  public static final int GRAPH = 1;

  /** The topology of a {@link Cartcomm}. */
  public static final int CART = 2;

  /** The key of the greatest tag. */
  public static final int TAG_UB = 0;

  /** The key of the host's rank. */
  public static final int HOST = 1;

  /** The key of a rank that can do I/O. */
  public static final int IO = 2;

  /** The key of whether all ranks have one clock. */
  public static final int WTIME_IS_GLOBAL = 3;

  /** What a buffered send needs beyond its data. */
  public static final int BSEND_OVERHEAD = 0;

  /** What a buffer for sending needs beyond its data. */
  public static final int SEND_OVERHEAD = 0;

  /** What a buffer for receiving needs beyond its data. */
  public static final int RECV_OVERHEAD = 0;

  /** The processors that this JVM may use. */
  public static final int NUM_OF_PROCESSORS = Runtime.getRuntime().availableProcessors();

  /** For a {@code byte[]}. */
  public static final Datatype BYTE = Datatype.basic(Element.BYTE, 1);

  /** For a {@code char[]}. */
  public static final Datatype CHAR = Datatype.basic(Element.CHAR, 1);

  /** For a {@code short[]}. */
  public static final Datatype SHORT = Datatype.basic(Element.SHORT, 1);

  /** For a {@code boolean[]}. */
  public static final Datatype BOOLEAN = Datatype.basic(Element.BOOLEAN, 1);

  /** For a {@code int[]}. */
  public static final Datatype INT = Datatype.basic(Element.INT, 1);

  /** For a {@code long[]}. */
  public static final Datatype LONG = Datatype.basic(Element.LONG, 1);

  /** For a {@code float[]}. */
  public static final Datatype FLOAT = Datatype.basic(Element.FLOAT, 1);

  /** For a {@code double[]}. */
  public static final Datatype DOUBLE = Datatype.basic(Element.DOUBLE, 1);

  /** For an array of serializable objects, such as the rows of a matrix. */
  public static final Datatype OBJECT = Datatype.basic(Element.OBJECT, 1);

  /** For the {@code byte[]} of {@link Comm#Pack}. */
  public static final Datatype PACKED = Datatype.basic(Element.BYTE, 1);

  /** A value and its location, in a {@code short[]}. */
  public static final Datatype SHORT2 = Datatype.basic(Element.SHORT, 2);

  /** A value and its location, in a {@code int[]}. */
  public static final Datatype INT2 = Datatype.basic(Element.INT, 2);

  /** A value and its location, in a {@code long[]}. */
  public static final Datatype LONG2 = Datatype.basic(Element.LONG, 2);

  /** A value and its location, in a {@code float[]}. */
  public static final Datatype FLOAT2 = Datatype.basic(Element.FLOAT, 2);

  /** A value and its location, in a {@code double[]}. */
  public static final Datatype DOUBLE2 = Datatype.basic(Element.DOUBLE, 2);

  /** Marks a struct's lower bound. */
  public static final Datatype LB = Datatype.marker(true, false);

  /** Marks a struct's upper bound. */
  public static final Datatype UB = Datatype.marker(false, true);

  /** Selects nothing. */
  public static final Datatype NULL = Datatype.marker(false, false);

  /** The greatest value. */
  public static final Op MAX = new Op("MAX", io.parley.Op.MAX, Operands.NUMBERS);

  /** The least value. */
  public static final Op MIN = new Op("MIN", io.parley.Op.MIN, Operands.NUMBERS);

  /** The sum. */
  public static final Op SUM = new Op("SUM", io.parley.Op.SUM, Operands.NUMBERS);

  /** The product. */
  public static final Op PROD = new Op("PROD", io.parley.Op.PRODUCT, Operands.NUMBERS);

  /** Logical AND. */
  public static final Op LAND = new Op("LAND", io.parley.Op.AND, Operands.BOOLEANS);

  /** Logical OR. */
  public static final Op LOR = new Op("LOR", io.parley.Op.OR, Operands.BOOLEANS);

  /** Logical exclusive OR. */
  public static final Op LXOR = new Op("LXOR", io.parley.Op.XOR, Operands.BOOLEANS);

  /** Bitwise AND. */
  public static final Op BAND = new Op("BAND", io.parley.Op.AND, Operands.INTEGERS);

  /** Bitwise OR. */
  public static final Op BOR = new Op("BOR", io.parley.Op.OR, Operands.INTEGERS);

  /** Bitwise exclusive OR. */
  public static final Op BXOR = new Op("BXOR", io.parley.Op.XOR, Operands.INTEGERS);

  /** The greatest value and, among equals, the least location. */
  public static final Op MAXLOC = new Op("MAXLOC", io.parley.Op.MAX_LOCATION, Operands.PAIRS);

  /** The least value and, among equals, the least location. */
  public static final Op MINLOC = new Op("MINLOC", io.parley.Op.MIN_LOCATION, Operands.PAIRS);

  /** A failure throws {@link MPIException}. It is the default. */
  public static final Errhandler ERRORS_RETURN = Errhandler.RETURN;

  /** A failure is logged, and ends the job. */
  public static final Errhandler ERRORS_ARE_FATAL = Errhandler.FATAL;

  /** The group of no ranks. */
  public static final Group GROUP_EMPTY = new Group(new int[0], UNDEFINED);

  /** An inactive request. */
  public static final Request REQUEST_NULL = new Request(null);

  /** The status of no message. */
  public static final Status EMPTY_STATUS = new Status();

  /** All ranks of the job. */
  public static final Intracomm COMM_WORLD = new Intracomm();

  /** This rank alone. */
  public static final Intracomm COMM_SELF = new Intracomm();

  private static final long START_NS = System.nanoTime();

  /**
   * Set if {@link Starter} has joined the job, and so has put its arguments before the program's.
   */
  static @Nullable Communicator joinedByStarter;

  private static volatile boolean initialized;
  private static boolean finalized;

  private MPI() {}

  /**
   * Joins the job, and returns the program's own arguments: all but the three that {@code parley
   * mpjrun} adds.
   */
  public static synchronized String[] Init(String[] args) {
    if (initialized) {
      throw new MPIException("MPI.Init has been called before");
    }
    COMM_WORLD.run(
        () -> {
          Communicator world = joinedByStarter != null ? joinedByStarter : Parley.init();
          Session session = COMM_WORLD.openAsWorld(world);
          COMM_SELF.open(session, session.connect(world.rank()), session.group(world.rank()), 0);
        });
    initialized = true;
    return joinedByStarter == null
        ? args
        : Arrays.copyOfRange(args, Math.min(Starter.LEADING_ARGUMENTS, args.length), args.length);
  }

  /** Whether {@link #Init} has been called. */
  public static boolean Initialized() {
    return initialized;
  }

  /**
   * Blocks until every rank has called it or has gone, and leaves the job. A second call does
   * nothing.
   */
  public static synchronized void Finalize() {
    Session session = COMM_WORLD.session();
    if (finalized) {
      return;
    }
    finalized = true;
    try {
      // Buffered messages and objects may still lie here until their receivers ask for them.
      session.all().barrier();
    } catch (PeerFailedException _) {
      // This rank's work is done, and the launcher reports a rank that failed.
    } catch (ParleyException failure) {
      throw COMM_WORLD.report(failure);
    } finally {
      COMM_WORLD.communicator().close();
    }
  }

  /** The name of this rank's host. */
  public static String Get_processor_name() {
    try {
      return InetAddress.getLocalHost().getHostName();
    } catch (UnknownHostException _) {
      return InetAddress.getLoopbackAddress().getHostName();
    }
  }

  /** Seconds since a fixed moment, which differs from rank to rank. */
  public static double Wtime() {
    return (System.nanoTime() - START_NS) / 1e9;
  }

  /** The unit of {@link #Wtime}'s clock, in seconds. */
  public static double Wtick() {
    return 1e-9;
  }

  /** Allows buffered sends, each of up to the buffer's capacity. The buffer itself is not used. */
  public static void Buffer_attach(ByteBuffer buffer) {
    COMM_WORLD.session().buffered().attach(buffer.capacity());
  }

  /** As {@link #Buffer_attach(ByteBuffer)}. */
  public static void Buffer_attach(byte[] buffer) {
    Buffer_attach(ByteBuffer.wrap(buffer));
  }

  /** Blocks until the buffered sends have been delivered, and allows no more. */
  public static void Buffer_detach() {
    COMM_WORLD.run(() -> COMM_WORLD.session().buffered().detach());
  }
}

import io.parley.Buffer;
import io.parley.Communicator;
import io.parley.Op;
import io.parley.Parley;
import java.util.Locale;

/** mpi_job.c on Parley, written as a user would. */
public final class Job {
  private static final int SIDE = 128, SWEEPS = 200_000;

  private Job() {}

  public static void main(String[] args) {
    try (Communicator world = Parley.init()) {
      run(world);
    }
  }

  static void run(Communicator world) {
    int rank = world.rank(), ranks = world.size();
    int rows = SIDE * (rank + 1) / ranks - SIDE * rank / ranks;
    int up = rank > 0 ? rank - 1 : Communicator.NO_PEER,
        down = rank + 1 < ranks ? rank + 1 : Communicator.NO_PEER;
    double[] now = new double[(rows + 2) * SIDE], next = new double[(rows + 2) * SIDE];
    double heat = 0;
    for (int row = 1; row <= rows; row++) now[row * SIDE] = next[row * SIDE] = 100;
    for (int sweep = 0; sweep < SWEEPS / ranks; sweep++) {
      world.sendReceive(row(now, 1), up, 0, row(now, rows + 1), down, 0);
      world.sendReceive(row(now, rows), down, 0, row(now, 0), up, 0);
      heat = world.allReduce(relax(now, next, rows), Op.SUM);
      double[] done = next;
      next = now;
      now = done;
    }
    if (rank == 0) System.out.printf(Locale.ROOT, "%.3f%n", heat);
  }

  private static Buffer row(double[] strip, int row) {
    return Buffer.of(strip).slice((long) row * SIDE, SIDE);
  }

  private static double relax(double[] now, double[] next, int rows) {
    double sum = 0;
    for (int row = 1; row <= rows; row++) {
      for (int at = row * SIDE + 1; at < (row + 1) * SIDE - 1; at++) {
        sum += next[at] = 0.25 * (now[at - 1] + now[at + 1] + now[at - SIDE] + now[at + SIDE]);
      }
    }
    return sum;
  }
}

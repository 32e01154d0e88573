package io.parley.internal.algorithm;

import io.parley.internal.layout.Layout;
import io.parley.internal.schedule.Blocks;
import io.parley.internal.schedule.Schedule;
import java.util.ArrayList;
import java.util.List;

/**
 * Bruck's all-to-all: ⌈log₂ p⌉ rounds of up to p/2 blocks. A block moves in each round whose bit is
 * set in the distance that it has to go. Blocks are of one size.
 */
public final class BruckAllToAll {
  private BruckAllToAll() {}

  public static void plan(Schedule schedule, List<Layout> data, List<Layout> into) {
    int size = schedule.size;
    long bytes = data.getFirst().bytes();
    Layout held = schedule.scratch(size * bytes);
    Layout arriving = schedule.scratch(size / 2 * bytes);
    schedule.copy(Blocks.run(data, schedule.rank, size), held);
    for (int bit = 1; bit < size; bit *= 2) {
      var runs = new ArrayList<Layout>();
      for (int first = bit; first < size; first += 2 * bit) {
        runs.add(held.slice(first * bytes, Math.min(bit, size - first) * bytes));
      }
      Layout moving = Layout.concat(runs);
      Layout arrived = arriving.slice(0, moving.bytes());
      schedule.send(moving, schedule.ahead(bit));
      schedule.receive(arrived, schedule.ahead(-bit));
      schedule.endRound();
      schedule.copy(arrived, moving);
    }
    for (int distance = 0; distance < size; distance++) {
      schedule.copy(held.slice(distance * bytes, bytes), into.get(schedule.ahead(-distance)));
    }
  }
}

package io.parley.testkit.internal;

import io.parley.internal.link.Link;
import java.util.List;

public final class SimLinks {
  private SimLinks() {}

  /** Two ends that nothing wakes, for those who step the timeline themselves. */
  public static List<Link> pair(Timeline timeline) {
    var there = new SimLink.Pipe(new Task(timeline, 0, 1), () -> {}, () -> {});
    var back = new SimLink.Pipe(new Task(timeline, 1, 0), () -> {}, () -> {});
    return List.of(new SimLink(there, back), new SimLink(back, there));
  }
}

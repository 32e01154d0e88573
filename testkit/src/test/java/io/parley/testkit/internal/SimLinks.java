package io.parley.testkit.internal;

import io.parley.internal.link.Link;
import java.util.List;

public final class SimLinks {
  private SimLinks() {}

  /** Two ends that nothing wakes, for those who step the timeline themselves. */
  public static List<Link> pair(Timeline timeline) {
    var there = new SimLink.Pipe(timeline, () -> {}, () -> {});
    var back = new SimLink.Pipe(timeline, () -> {}, () -> {});
    return List.of(new SimLink(there, back), new SimLink(back, there));
  }
}

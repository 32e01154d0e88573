package io.parley.internal.diagnostics;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.ConcurrentHashMap;

/** Where each rank of a job keeps its latest {@link Stall}. Any of them may be lost or late. */
public interface StallStore {
  /** A rank that waits no longer posts an empty array. */
  void post(int rank, byte[] stall);

  /** Returns an empty array if the rank has no stall. */
  byte[] read(int rank);

  static StallStore inMemory() {
    var posts = new ConcurrentHashMap<Integer, byte[]>();
    return new StallStore() {
      @Override
      public void post(int rank, byte[] stall) {
        posts.put(rank, stall);
      }

      @Override
      public byte[] read(int rank) {
        return posts.getOrDefault(rank, new byte[0]);
      }
    };
  }

  static StallStore in(Path jobDirectory) {
    return new StallStore() {
      @Override
      public void post(int rank, byte[] stall) {
        try {
          Path draft = Files.write(jobDirectory.resolve("stall-" + rank + ".draft"), stall);
          Files.move(draft, jobDirectory.resolve("stall-" + rank), StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException _) {
          // The job is ending, or has no room. An old post proves nothing, so this costs only a
          // report.
        }
      }

      @Override
      public byte[] read(int rank) {
        try {
          return Files.readAllBytes(jobDirectory.resolve("stall-" + rank));
        } catch (IOException _) {
          return new byte[0];
        }
      }
    };
  }
}

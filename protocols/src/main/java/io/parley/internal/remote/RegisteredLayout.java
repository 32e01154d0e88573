package io.parley.internal.remote;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The registrations of a layout's segments, made and released as one. */
public final class RegisteredLayout {
  private final OneSided owner;
  private final RemoteMemory memory;
  private final List<MemorySegment> segments;
  private final List<Registration> registrations;

  private RegisteredLayout(OneSided owner, RemoteMemory memory, List<MemorySegment> segments) {
    this.owner = owner;
    this.memory = memory;
    this.segments = segments;
    this.registrations = new ArrayList<>(segments.size());
  }

  /** Registers all the segments or, having released the earlier ones, none. */
  static @Nullable RegisteredLayout register(
      OneSided owner, RemoteMemory memory, List<MemorySegment> segments, Access access) {
    var registered = new RegisteredLayout(owner, memory, segments);
    try {
      for (MemorySegment segment : segments) {
        registered.registrations.add(memory.register(segment, access));
        owner.openRegistrations++;
      }
      return registered;
    } catch (RemoteMemoryException failure) {
      owner.problems.accept(memory.backend(), failure);
      registered.release();
      return null;
    }
  }

  /** What a peer needs to reach these segments. */
  public RemoteSegments describe() {
    var described = new ArrayList<RemoteSegments.Segment>(segments.size());
    for (int i = 0; i < segments.size(); i++) {
      Registration registration = registrations.get(i);
      described.add(
          new RemoteSegments.Segment(
              registration.key(), registration.address(), segments.get(i).byteSize()));
    }
    return new RemoteSegments(memory.backend(), described);
  }

  /** False once an arena was closed: what a peer read since may not have been the message. */
  public boolean isAlive() {
    for (MemorySegment segment : segments) {
      if (!segment.scope().isAlive()) {
        return false;
      }
    }
    return true;
  }

  /** As {@link Registration#revoke}, for all. */
  public boolean revoke() {
    boolean all = true;
    for (Registration registration : registrations) {
      all &= registration.revoke();
    }
    return all;
  }

  /** Releases each once, however often it is called, and goes on past one that fails. */
  public void release() {
    for (Registration registration : registrations) {
      owner.openRegistrations--;
      try {
        registration.release();
      } catch (RemoteMemoryException failure) {
        owner.problems.accept(memory.backend(), failure);
      }
    }
    registrations.clear();
  }

  MemorySegment segment(int index) {
    return segments.get(index);
  }

  Registration registration(int index) {
    return registrations.get(index);
  }
}

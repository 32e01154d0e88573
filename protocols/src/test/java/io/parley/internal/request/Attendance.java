package io.parley.internal.request;

/** Stands for a driver in tests that step a messenger themselves. */
record Attendance(boolean isAttended) implements Messenger.Caretaker {
  @Override
  public long nowNs() {
    return 0;
  }

  @Override
  public void noteWork() {}
}

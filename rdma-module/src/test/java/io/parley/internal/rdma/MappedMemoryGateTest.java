package io.parley.internal.rdma;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.parley.internal.linux.Libc;
import io.parley.internal.linux.MemoryFile;
import io.parley.internal.remote.Access;
import io.parley.internal.remote.Registration;
import io.parley.internal.remote.Transfer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(20)
class MappedMemoryGateTest {
  @Test
  void aWriterThatHeldTheGateAtRevokeCannotBeginAnotherPut() throws Exception {
    assumeTrue(Libc.isAvailable(), "mapped memory needs Linux");
    try (MappedMemory owner = MappedMemory.open();
        MappedMemory writer = MappedMemory.open();
        Arena arena = SharedArena.open();
        Arena mapping = Arena.ofConfined()) {
      MemorySegment window = arena.allocate(8);
      Registration grant = owner.register(window, Access.WRITE);
      var address = Words.decode(owner.address(), 3, owner.backend());
      MemorySegment table =
          MemoryFile.map(
                  MemoryFile.path(address.get(), (int) address.get()),
                  SharedRegion.HEADER_BYTES + KeyTable.BYTES,
                  false,
                  mapping)
              .asSlice(SharedRegion.HEADER_BYTES);
      long gate = KeyTable.recordOf(grant.key()) + MappedMemory.GATE_AT;

      // These are the two steps of a writer that stops inside a chunk, and later wakes.
      table.set(JAVA_LONG, gate, address.get(0));
      assertThat(grant.revoke()).isFalse();
      table.set(JAVA_LONG, gate, MappedMemory.openGate(grant.key()));

      var problems = new ArrayList<String>();
      var put = new Transfer((_, problem) -> problems.add(problem));
      put.key = grant.key();
      put.address = grant.address();
      put.local = MemorySegment.ofArray(new byte[] {1, 2, 3});
      writer.attach(owner.address()).put(put);
      writer.poll();
      assertThat(problems).containsExactly(KeyCheck.WRONG_KEY);
      assertThat(window.toArray(JAVA_BYTE)).containsOnly(0);
      assertThat(grant.revoke()).isTrue();
      grant.release();
    }
  }
}

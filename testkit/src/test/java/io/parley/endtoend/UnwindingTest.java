package io.parley.endtoend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.parley.internal.runtime.CallStack;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import scala.util.Using;

/** Which ways of closing count as caused by an exception. A doubt counts as good order. */
@Timeout(30)
class UnwindingTest {
  private final List<Boolean> verdicts = new ArrayList<>();

  private final class Resource implements AutoCloseable {
    private final CallStack opening = CallStack.here();

    @Override
    public void close() {
      verdicts.add(opening.isUnwindingSince());
    }
  }

  private record Wrapper(List<Resource> parts) implements AutoCloseable {
    @Override
    public void close() {
      parts.forEach(Resource::close);
    }
  }

  @Test
  void nestedResources() {
    assertTellsApart(
        2,
        body -> {
          try (Resource _ = new Resource();
              Resource _ = new Resource()) {
            body.run();
          }
        });
  }

  @Test
  void aFinallyBlockWithALoop() {
    assertTellsApart(
        2,
        body -> {
          List<Resource> resources = List.of(new Resource(), new Resource());
          try {
            body.run();
          } finally {
            for (Resource resource : resources) {
              resource.close();
            }
          }
        });
  }

  @Test
  void aWrapper() {
    assertTellsApart(
        1,
        body -> {
          try (Wrapper _ = new Wrapper(List.of(new Resource()))) {
            body.run();
          }
        });
  }

  @Test
  void aCatchBlockThatThrowsAnother() {
    assertTellsApart(
        1,
        body -> {
          var resource = new Resource();
          try {
            body.run();
          } catch (IllegalStateException failure) {
            resource.close();
            throw new IllegalStateException(failure);
          }
          resource.close();
        });
  }

  @Test
  void scalasUsing() {
    assertTellsApart(
        1,
        body ->
            Using.<Resource, Boolean>resource(
                new Resource(),
                _ -> {
                  body.run();
                  return true;
                },
                Resource::close));
  }

  @Test
  void aCatchBlockThatGoesOnClosesInGoodOrder() {
    var resource = new Resource();
    try {
      fail();
    } catch (IllegalStateException _) {
      resource.close();
    }
    assertThat(verdicts).containsExactly(false);
  }

  @Test
  void aThrowAfterTheBlockChangesNothing() {
    assertThatThrownBy(
            () -> {
              try (Resource _ = new Resource()) {
                assertThat(verdicts).isEmpty();
              }
              throw new IllegalStateException();
            })
        .isInstanceOf(IllegalStateException.class);
    assertThat(verdicts).containsExactly(false);
  }

  @Test
  void whatIsOpenedDuringAFailureIsClosedInGoodOrder() {
    assertThatThrownBy(
            () -> {
              try {
                fail();
              } finally {
                try (Resource _ = new Resource()) {
                  assertThat(verdicts).isEmpty();
                }
                new Resource().close();
              }
            })
        .isInstanceOf(IllegalStateException.class);
    assertThat(verdicts).containsExactly(false, false);
  }

  private void assertTellsApart(int resources, Consumer<Runnable> construct) {
    construct.accept(() -> {});
    assertThat(verdicts).hasSize(resources).containsOnly(false);
    verdicts.clear();
    assertThatThrownBy(() -> construct.accept(UnwindingTest::fail))
        .isInstanceOf(IllegalStateException.class);
    assertThat(verdicts).hasSize(resources).containsOnly(true);
  }

  private static void fail() {
    throw new IllegalStateException();
  }
}

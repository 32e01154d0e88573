package io.parley.endtoend;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** As {@link OnEveryVariant}, and also with each back end and rendezvous forced. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest(name = "{0}")
@MethodSource({
  "io.parley.endtoend.Pairwise#variants",
  "io.parley.endtoend.Pairwise#rendezvousVariants"
})
@interface OnEveryPath {}

package io.parley.samples.nas;

/** The benchmarks' problem sizes, smallest first. */
enum ProblemClass {
  S,
  W,
  A,
  B
}

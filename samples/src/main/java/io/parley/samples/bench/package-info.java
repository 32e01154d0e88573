/** The bench command: latency, bandwidth and allreduce by message size. */
@NullMarked
package io.parley.samples.bench;

import org.jspecify.annotations.NullMarked;

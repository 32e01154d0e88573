/** Verifies message-passing programs. Start at {@link io.parley.testkit.Simulation}. */
@NullMarked
package io.parley.testkit;

import org.jspecify.annotations.NullMarked;

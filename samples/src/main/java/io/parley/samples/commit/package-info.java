/** Two-phase commit: a protocol with timeouts and deaths, which the simulator verifies. */
@NullMarked
package io.parley.samples.commit;

import org.jspecify.annotations.NullMarked;

/** The simulator. Start at {@link io.parley.testkit.internal.Run}. */
@NullMarked
package io.parley.testkit.internal;

import org.jspecify.annotations.NullMarked;

/**
 * Windows. Each rank is an {@link io.parley.internal.window.Origin} of its own accesses, and the
 * {@link io.parley.internal.window.Target} of everyone's.
 */
@NullMarked
package io.parley.internal.window;

import org.jspecify.annotations.NullMarked;

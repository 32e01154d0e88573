/** The way to one peer: its actor, its send queue and its credit. It knows nothing of requests. */
@NullMarked
package io.parley.internal.channel;

import org.jspecify.annotations.NullMarked;

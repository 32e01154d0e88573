/**
 * The transports, and the shared memory through which a host's processes find and watch each other.
 */
@NullMarked
package io.parley.internal.host;

import org.jspecify.annotations.NullMarked;

/** One-sided access to a peer's memory: the back ends' interface, registration, and the walk. */
@NullMarked
package io.parley.internal.remote;

import org.jspecify.annotations.NullMarked;

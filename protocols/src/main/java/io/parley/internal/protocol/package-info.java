/**
 * Point-to-point messaging: the channel and request actors and what they share. Start at {@link
 * io.parley.internal.protocol.Messenger}. Everything here runs under the endpoint's lock.
 */
@NullMarked
package io.parley.internal.protocol;

import org.jspecify.annotations.NullMarked;

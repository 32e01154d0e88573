/**
 * Sends, receives and probes: their matching and their actors. Start at {@link
 * io.parley.internal.request.Send} and {@link io.parley.internal.request.Inbox}. Everything here
 * runs under the endpoint's lock.
 */
@NullMarked
package io.parley.internal.request;

import org.jspecify.annotations.NullMarked;

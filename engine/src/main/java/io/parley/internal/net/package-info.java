/**
 * Links between hosts. Each begins as a TCP connection on which both ends prove a secret; frames
 * then travel on it, or by Aeron UDP. Start at {@link io.parley.internal.net.Network}.
 */
@NullMarked
package io.parley.internal.net;

import org.jspecify.annotations.NullMarked;

/** Links over Aeron. Start at {@link io.parley.internal.aeron.IpcNode}. */
@NullMarked
package io.parley.internal.aeron;

import org.jspecify.annotations.NullMarked;

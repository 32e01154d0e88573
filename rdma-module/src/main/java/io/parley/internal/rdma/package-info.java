/** The back ends of {@link io.parley.internal.remote.RemoteMemory}. */
@NullMarked
package io.parley.internal.rdma;

import org.jspecify.annotations.NullMarked;

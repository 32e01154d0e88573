/**
 * The libfabric back end. Start at {@link io.parley.internal.rdma.fabric.LibfabricMemory}; {@code
 * Domain} and {@code FabricEndpoint} part its logic from the native calls.
 */
@NullMarked
package io.parley.internal.rdma.fabric;

import org.jspecify.annotations.NullMarked;

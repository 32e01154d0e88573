package io.parley.internal.remote;

/** A way to one peer's memory. */
public record Route(RemoteMemory memory, RemotePeer peer) {}

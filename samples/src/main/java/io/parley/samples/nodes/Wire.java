package io.parley.samples.nodes;

/** Marks a record that travels between JVMs, by {@link WireSerializer}. */
public interface Wire {}

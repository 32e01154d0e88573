package io.parley.testkit.internal;

/** A line of a run's history. */
sealed interface Happening permits Sent, Note {}

package io.parley.testkit.internal;

import org.jspecify.annotations.Nullable;

/** Why a run failed. */
record Problem(String description, @Nullable Throwable cause) {}

/** Starts the ranks of a job: as threads of this JVM, or this process as one of them. */
@NullMarked
package io.parley.internal.job;

import org.jspecify.annotations.NullMarked;

/** How the ranks of a job find each other: in one JVM, or through a directory on one host. */
@NullMarked
package io.parley.internal.host;

import org.jspecify.annotations.NullMarked;

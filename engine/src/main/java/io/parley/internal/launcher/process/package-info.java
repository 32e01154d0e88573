/** Starts the JVMs of the ranks on one host, and passes on their output and their exits. */
@NullMarked
package io.parley.internal.launcher.process;

import org.jspecify.annotations.NullMarked;

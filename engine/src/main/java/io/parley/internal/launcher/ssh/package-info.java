/** Runs ranks on other hosts, through an agent that ssh starts on each. */
@NullMarked
package io.parley.internal.launcher.ssh;

import org.jspecify.annotations.NullMarked;

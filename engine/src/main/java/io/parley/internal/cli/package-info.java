/**
 * The command line behind {@code bin/parley}. {@link io.parley.internal.cli.Main} is the launcher's
 * process and {@link io.parley.internal.cli.RankMain} is each rank's.
 */
@NullMarked
package io.parley.internal.cli;

import org.jspecify.annotations.NullMarked;

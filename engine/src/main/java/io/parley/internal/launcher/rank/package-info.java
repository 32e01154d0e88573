/** What runs inside each rank that the launcher starts, around the main method of the program. */
@NullMarked
package io.parley.internal.launcher.rank;

import org.jspecify.annotations.NullMarked;

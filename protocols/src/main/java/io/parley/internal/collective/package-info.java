/** Numbers a group's collectives, checks that ranks call alike, and runs their schedules. */
@NullMarked
package io.parley.internal.collective;

import org.jspecify.annotations.NullMarked;

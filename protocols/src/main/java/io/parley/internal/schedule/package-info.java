/** What one rank does in a collective, as rounds of sends, receives and copies. */
@NullMarked
package io.parley.internal.schedule;

import org.jspecify.annotations.NullMarked;

/** Agreement among the ranks that survive, on which shrinking a group rests too. */
@NullMarked
package io.parley.internal.agreement;

import org.jspecify.annotations.NullMarked;

/**
 * Large data between actors: offers and fetches, messages of any size, and streams by reference.
 */
@NullMarked
package io.parley.internal.bulk;

import org.jspecify.annotations.NullMarked;

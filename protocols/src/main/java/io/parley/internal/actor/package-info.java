/** What all of an endpoint's actors share: their parent, and what happens when one throws. */
@NullMarked
package io.parley.internal.actor;

import org.jspecify.annotations.NullMarked;

/** Who is still in a group: leaving, revoking, and eviction after a broken link. */
@NullMarked
package io.parley.internal.membership;

import org.jspecify.annotations.NullMarked;

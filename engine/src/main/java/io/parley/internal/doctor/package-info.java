/** Finds out what works on this machine, by trying it. */
@NullMarked
package io.parley.internal.doctor;

import org.jspecify.annotations.NullMarked;

/** Carries the API's references and the cluster's messages through Artery. */
@NullMarked
package io.parley.internal.serialization;

import org.jspecify.annotations.NullMarked;

/** Turns a source file, a jar or a class name into a main class and a class path. */
@NullMarked
package io.parley.internal.launcher.program;

import org.jspecify.annotations.NullMarked;

/* The debugging tools. Each is one line in any function, and is empty unless this is a debug build.
 * A value is a number or a vector, and a name is a string in quotes. docs/debugging.md says more.
 *
 *   DEBUG_PROBE("pdf", pdf);        lists the value on the paths of the chosen pixel
 *   DEBUG_VIEW("Facet", h);         a view of the first value that each sample gives it
 *   DEBUG_MEAN("Depth", depth);     a view of the mean of all its values
 *   DEBUG_COUNT("Retries", 1);      a total that is plotted, and a view of each sample's share
 *   DEBUG_ASSERT(pdf >= 0.0f);      reports its file, line and pixel. It gives false if it fails
 *   DEBUG_END("roulette");          says why a path ends */
#pragma once

#ifdef KS_DEBUG
#  include "debug/watch.h"
#else
#  define DEBUG_PROBE(name, value)
#  define DEBUG_VIEW(name, value)
#  define DEBUG_MEAN(name, value)
#  define DEBUG_COUNT(name, amount)
#  define DEBUG_ASSERT(condition) debug_unchecked()
#  define DEBUG_END(reason)
#  define KS_WATCHED(name, entry) entry

KS_INLINE bool debug_unchecked(void) { return true; }
KS_INLINE void debug_at_pixel(const KernelGlobals *kg, const uint index) {}
#endif

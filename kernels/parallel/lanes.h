/* Votes among the lanes of a warp that only decide when work is done, and never its result. */
#pragma once

#include "compat/compat.h"

/* How many of a warp's 32 lanes want something. All of them must ask together.
 * A thread that runs by itself is a whole warp. */
KS_INLINE uint lanes_that_want(const bool wanted)
{
#if KS_LOCKSTEP
  return popcount(native_ballot(wanted));
#else
  return wanted ? 32 : 0;
#endif
}

/* For putting work off until it fills the warp better: whether `in_32` of the lanes that have come this way want it. */
KS_INLINE bool enough_lanes_want(const bool wanted, const uint in_32)
{
#if KS_LOCKSTEP
  return active_lanes(wanted) * 32 >= active_lanes(true) * in_32;
#else
  return true;
#endif
}

/* For a debug build: the share of the warp that has come this way. */
KS_INLINE void count_active_lanes(const KernelGlobals *kg)
{
#if KS_LOCKSTEP
  DEBUG_MEAN("Active lanes", (float)active_lanes(true) / 32.0f);
#endif
}

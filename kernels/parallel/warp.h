/* Votes within a warp. Where the device has no warps, or the `subgroups` setting is off, each 32 threads
 * of a block make one through shared memory. So every thread of the block must make every call. */
#pragma once

#include "compat/compat.h"

#define EMULATED_WARP_SIZE 32u

#if KS_HAS_WARPS
KS_INLINE bool uses_native_warps(const KernelGlobals *kg) { return OPTION(subgroups) && native_warps_fit_a_ballot(); }
#endif

KS_INLINE uint warp_lane(const KernelGlobals *kg, const Thread *thread)
{
#if KS_HAS_WARPS
  if (uses_native_warps(kg)) {
    return native_lane();
  }
#endif
  return thread->in_block % EMULATED_WARP_SIZE;
}

/* The `value` of the warp's first lane. */
KS_INLINE uint warp_first_lane_value(const KernelGlobals *kg, const Thread *thread, const uint value)
{
#if KS_HAS_WARPS
  if (uses_native_warps(kg)) {
    return native_first_lane_value(value);
  }
#endif
  thread->scratch[thread->in_block] = value;
  block_barrier(thread);
  const uint first = thread->scratch[thread->in_block - warp_lane(kg, thread)];
  block_barrier(thread);
  return first;
}

/* Bit i is the vote of lane i. */
KS_INLINE Ballot warp_ballot(const KernelGlobals *kg, const Thread *thread, const bool vote)
{
#if KS_HAS_WARPS
  if (uses_native_warps(kg)) {
    return native_ballot(vote);
  }
#endif
  thread->scratch[thread->in_block] = (uint)vote << warp_lane(kg, thread);
  block_barrier(thread);
  const uint first = thread->in_block - warp_lane(kg, thread);
  uint ballot = 0;
  /* Always 32 turns, since PoCL 5 cannot compile a loop here. A short warp repeats its last lane. */
  KS_UNROLL
  for (uint lane = 0; lane < EMULATED_WARP_SIZE; lane++) {
    ballot |= thread->scratch[min(first + lane, thread->block_size - 1)];
  }
  block_barrier(thread);
  return ballot;
}

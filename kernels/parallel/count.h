/* Counting and compaction, with one atomic for each warp. */
#pragma once

#include "parallel/warp.h"

/* Adds a ballot's votes to `counter`. The first lane gets the counter's earlier value. */
KS_INLINE uint count_ballot(const KernelGlobals *kg, const Thread *thread, KS_GLOBAL uint *counter, const Ballot ballot)
{
  /* Once for each warp. A block has several, so testing `thread->in_block` here would count too few. */
  if (warp_lane(kg, thread) == 0 && ballot != 0) {
    return atomic_add_uint(counter, (uint)popcount(ballot));
  }
  return 0;
}

/* Adds to `counter` the number of threads for which `counted` holds. */
KS_INLINE void count_threads(const KernelGlobals *kg, const Thread *thread, KS_GLOBAL uint *counter, const bool counted)
{
  count_ballot(kg, thread, counter, warp_ballot(kg, thread, counted));
}

/* Gives each thread for which `wanted` holds a place of its own in a list whose length is `counter`. */
KS_INLINE uint reserve_place(const KernelGlobals *kg, const Thread *thread, KS_GLOBAL uint *counter, const bool wanted)
{
  const Ballot ballot = warp_ballot(kg, thread, wanted);
  const uint start = warp_first_lane_value(kg, thread, count_ballot(kg, thread, counter, ballot));
  return start + (uint)popcount(ballot & (((Ballot)1 << warp_lane(kg, thread)) - 1));
}

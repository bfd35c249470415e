/* A counting sort: count each key, take the prefix sum of the counts, and count on from there to place each item. */
#pragma once

#include "compat/compat.h"

/* Gives each thread for which `wanted` holds a place of its own, counting on from `counters[key]`.
 * A block tallies in shared memory first, so that few keys do not make every thread wait for one atomic.
 * Keys are below SORT_KEYS, and every thread of the block must make the call. */
KS_INLINE uint reserve_place_by_key(const Thread *thread, KS_GLOBAL uint *counters, const uint key, const bool wanted)
{
  KS_SHARED uint *tally = thread->scratch + key;
  if (wanted) {
    atomic_min_uint(tally, 0u);
  }
  block_barrier(thread);
  const uint rank = wanted ? atomic_add_uint(tally, 1u) : 0;
  block_barrier(thread);
  if (wanted && rank == 0) {
    *tally = atomic_add_uint(counters + key, *tally);
  }
  block_barrier(thread);
  return wanted ? *tally + rank : 0;
}

/* Hands out a launch's work to threads that stay resident until none is left. */
#pragma once

#include "tuning.h"

typedef struct {
  uint total, claimed;
  bool is_empty;
} WorkQueue;

KS_INLINE WorkQueue work_queue(const uint total)
{
  const WorkQueue queue = {total, NONE, false};
  return queue;
}

/* On success the item is in `queue->claimed`. */
KS_INLINE bool work_claim(const KernelGlobals *kg, WorkQueue *queue)
{
  if (!queue->is_empty) {
    if (++queue->claimed % PATH_WORK_BATCH == 0) {
      queue->claimed = atomic_add_uint(&kg->counters->next_work, PATH_WORK_BATCH);
    }
    queue->is_empty = queue->claimed >= queue->total;
  }
  return !queue->is_empty;
}

/* How many of a warp's 32 lanes want something, for scheduling alone. All of them must ask together.
 * A thread that runs by itself is a whole warp. */
KS_INLINE uint lanes_that_want(const bool wanted)
{
#if KS_LOCKSTEP
  return popcount(native_ballot(wanted));
#else
  return wanted ? 32 : 0;
#endif
}

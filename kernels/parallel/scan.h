/* An exclusive prefix sum of any length, by one block. */
#pragma once

#include "compat/compat.h"

/* The sum of `value` over this thread and those before it in the block. */
KS_INLINE uint block_running_sum(const Thread *thread, uint value)
{
  for (uint reach = 1; reach < thread->block_size; reach *= 2) {
    thread->scratch[thread->in_block] = value;
    block_barrier(thread);
    value += thread->in_block >= reach ? thread->scratch[thread->in_block - reach] : 0;
    block_barrier(thread);
  }
  return value;
}

/* Replaces each value by the sum of those before it. Each thread takes a run of them. */
KS_INLINE void prefix_sum(const Thread *thread, KS_GLOBAL uint *values, const uint count, KS_GLOBAL uint *total)
{
  const uint run = (count + thread->block_size - 1) / thread->block_size;
  const uint first = thread->in_block * run, end = min(first + run, count);
  uint own = 0;
  for (uint i = first; i < end; i++) {
    own += values[i];
  }

  uint sum = block_running_sum(thread, own) - own;
  for (uint i = first; i < end; i++) {
    const uint value = values[i];
    values[i] = sum;
    sum += value;
  }
  if (thread->in_block == thread->block_size - 1) {
    *total = sum;
  }
}

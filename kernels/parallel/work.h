/* Work stealing: threads stay resident, and each takes a new item as soon as it is done with its last. */
#pragma once

#include "compat/compat.h"

typedef struct {
  KS_GLOBAL uint *next; /* Shared by all threads, and 0 at first. */
  uint total, batch;
  uint claimed, left_in_batch;
  bool is_empty;
} WorkQueue;

/* A thread takes `batch` items at once. */
KS_INLINE WorkQueue work_queue(KS_GLOBAL uint *next, const uint total, const uint batch)
{
  const WorkQueue queue = {next, total, batch, 0, 0, false};
  return queue;
}

/* On success the item is in `queue->claimed`. */
KS_INLINE bool work_claim(WorkQueue *queue)
{
  if (!queue->is_empty) {
    const bool has_batch = queue->batch > 1 && queue->left_in_batch > 0;
    queue->claimed = has_batch ? queue->claimed + 1 : atomic_add_uint(queue->next, queue->batch);
    queue->left_in_batch = (has_batch ? queue->left_in_batch : queue->batch) - 1;
    queue->is_empty = queue->claimed >= queue->total;
  }
  return !queue->is_empty;
}

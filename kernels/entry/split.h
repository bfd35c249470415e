/* The split kernel's entry points. Those that queue look for the stage `subject` in the first `items` slots. */
#pragma once

#include "schedule/split.h"
#include "parallel/count.h"
#include "parallel/sort.h"

KS_INLINE uint slot_key(const KernelGlobals *kg, const Thread *thread)
{
  return thread->index < kg->params.items ? kg->path_keys[thread->index] : STAGE_IDLE;
}

KS_INLINE bool is_for_this_stage(const KernelGlobals *kg, const uint key) { return key % (1 << KEY_SHIFT) == kg->params.subject; }

KS_KERNEL(queue_paths)
{
  const bool wanted = is_for_this_stage(kg, slot_key(kg, thread));
  const uint place = reserve_place(kg, thread, &kg->counters->queued, wanted);
  if (wanted) {
    kg->path_queue[place] = thread->index;
  }
}

/* These two make the same queue, sorted by material, with `sum_counts` between them. */
KS_KERNEL(count_materials)
{
  const uint key = slot_key(kg, thread);
  reserve_place_by_key(thread, kg->key_counts, key >> KEY_SHIFT, is_for_this_stage(kg, key));
}

KS_KERNEL(sort_paths)
{
  const uint key = slot_key(kg, thread);
  const uint place = reserve_place_by_key(thread, kg->key_counts, key >> KEY_SHIFT, is_for_this_stage(kg, key));
  if (is_for_this_stage(kg, key)) {
    kg->path_queue[place] = thread->index;
  }
}

/* One for each stage, such as split_surface. */
#define SPLIT_KERNEL(name, STAGE, KIND, needed, lanes) \
  KS_BOUNDED_KERNEL(split_##name, KIND##_BOUNDS) \
  { \
    if (needed) { \
      split_stage(kg, STAGE); \
    } \
  }
STAGES(SPLIT_KERNEL)

/* The split kernel's entry points. Those that queue look for the stage `subject` in the first `items` slots. */
#pragma once

#include "integrator/split.h"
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

KS_BOUNDED_KERNEL(split_camera, SHADE_BOUNDS) { split_stage(kg, STAGE_CAMERA); }

KS_BOUNDED_KERNEL(split_intersect, RAY_BOUNDS) { split_stage(kg, STAGE_INTERSECT); }

KS_BOUNDED_KERNEL(split_volume, SHADE_BOUNDS)
{
  if (SCENE_HAS(MEDIA)) {
    split_stage(kg, STAGE_VOLUME);
  }
}

KS_BOUNDED_KERNEL(split_background, SHADE_BOUNDS) { split_stage(kg, STAGE_BACKGROUND); }

KS_BOUNDED_KERNEL(split_surface, SHADE_BOUNDS) { split_stage(kg, STAGE_SURFACE); }

KS_BOUNDED_KERNEL(split_shadow, RAY_BOUNDS) { split_stage(kg, STAGE_SHADOW); }

KS_BOUNDED_KERNEL(split_subsurface, RAY_BOUNDS)
{
  if (has_subsurface(kg)) {
    split_stage(kg, STAGE_SUBSURFACE);
  }
}

KS_BOUNDED_KERNEL(split_finish, SHADE_BOUNDS) { split_stage(kg, STAGE_FINISH); }

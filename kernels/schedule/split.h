/* The split kernel: each stage is a launch of its own, over a queue of the paths that need it.
 *
 * A slot's key names the stage that its path needs next, and above KEY_SHIFT the material that it has hit.
 * The host queues and runs the stages in turn, until every slot is idle. */
#pragma once

#include "schedule/split_state.h"
#include "integrator/stages.h"
#include "parallel/lanes.h"
#include "parallel/work.h"

/* A slot whose path has ended takes the launch's next sample. */
KS_INLINE void split_start_path(const KernelGlobals *kg, Path *path, Shadow *shadow)
{
  WorkQueue samples = work_queue(&kg->counters->next_sample, launch_size(kg), 1);
  path->stage = STAGE_IDLE;
  while (path->stage == STAGE_IDLE && work_claim(&samples)) {
    path->work = samples.claimed;
    run_stage(kg, STAGE_CAMERA, path, shadow);
  }
}

/* Runs one stage, and returns the next. */
KS_INLINE uint split_advance(const KernelGlobals *kg, const uint stage, Path *path, Shadow *shadow)
{
  const bool may_sample_light = stage != STAGE_CAMERA && stage != STAGE_SHADOW && is_run_alone(kg, stage);
  shadow->is_waiting = may_sample_light ? false : shadow->is_waiting;
  if (stage == STAGE_CAMERA) {
    split_start_path(kg, path, shadow);
  }
  else {
    run_stage(kg, stage, path, shadow);
  }
  return may_sample_light && shadow->is_waiting ? STAGE_SHADOW : path->stage;
}

KS_INLINE uint split_key(const KernelGlobals *kg, const uint stage, const Hit *hit)
{
  if (stage != STAGE_SURFACE || !OPTION(sort_by_material)) {
    return stage;
  }
  const Triangle triangle = kg->triangles[hit->triangle];
  return stage | (kg->parts[triangle_part(kg, &triangle, hit->instance)].material % SORT_KEYS << KEY_SHIFT);
}

/* Threads stay resident and steal queued slots. One keeps its slot while the stage repeats, as a subsurface walk does. */
KS_INLINE void split_stage(const KernelGlobals *kg, const uint stage)
{
  WorkQueue queue = work_queue(&kg->counters->next_queued, kg->counters->queued, OPTION(work_batch));
  uint slot = NONE;
  do {
    if (slot == NONE && work_claim(&queue)) {
      slot = kg->path_queue[queue.claimed];
    }
    if (slot != NONE) {
      StateWords before, state;
      state_load(kg, slot, &before);
      state = before;
      const uint next = split_advance(kg, stage, &state.fields.path, &state.fields.shadow);
      state_store(kg, slot, &state, &before);
      if (next != stage) {
        kg->path_keys[slot] = split_key(kg, next, &state.fields.path.hit);
        slot = NONE;
      }
    }
  } while (lanes_that_want(!queue.is_empty) > 0);
}

/* The megakernel on a CPU core. It keeps many paths, and takes them through each stage together,
 * which hides the waits that a GPU hides with its warps. */
#pragma once

#include "bvh/stream.h"
#include "schedule/rays.h"

#define CORE_PATHS OPTION(core_paths)

typedef struct {
  Path paths[CORE_PATHS];
  Shadow shadows[CORE_PATHS];
} Core;

typedef struct {
  uint slots[CORE_PATHS], count;
} Chosen;

/* Lists first and acts afterwards, since a branch for each path would often be mispredicted.
 * A path's own ray is traced together with its shadow ray, and anything else waits for that. */
KS_INLINE void choose_paths(Chosen *chosen, const Core *core, const uint stage, const bool is_for_a_ray)
{
  uint count = 0;
  for (uint slot = 0; slot < CORE_PATHS; slot++) {
    const Path *path = core->paths + slot;
    chosen->slots[count] = slot;
    count += is_for_a_ray && stage != STAGE_SHADOW ? path->stage == stage : is_ready_for(stage, path, core->shadows + slot);
  }
  chosen->count = count;
}

KS_INLINE void core_run_stage(const KernelGlobals *kg, const uint stage, Core *core)
{
  Chosen chosen;
  choose_paths(&chosen, core, stage, false);
  for (uint i = 0; i < chosen.count; i++) {
    run_stage(kg, stage, core->paths + chosen.slots[i], core->shadows + chosen.slots[i]);
  }
}

/* The rays that the paths at one stage have in the stream. */
typedef struct {
  Chosen chosen;
  const StreamRay *rays;
} Departure;

KS_INLINE void core_send_rays(const KernelGlobals *kg, const uint stage, const Core *core, Stream *stream, Departure *sent)
{
  choose_paths(&sent->chosen, core, stage, true);
  sent->rays = stream->rays + stream->count;
  for (uint i = 0; i < sent->chosen.count; i++) {
    const Path *path = core->paths + sent->chosen.slots[i];
    const Shadow *shadow = core->shadows + sent->chosen.slots[i];
    stream_add(kg, stream, stage_query(kg, stage, path, shadow), stage == STAGE_SHADOW ? &shadow->ray : &path->ray);
  }
}

KS_INLINE void core_land_rays(const KernelGlobals *kg, const uint stage, Core *core, const Departure *sent)
{
  for (uint i = 0; i < sent->chosen.count; i++) {
    const uint slot = sent->chosen.slots[i];
    stage_land(kg, stage, core->paths + slot, core->shadows + slot, sent->rays[i].hit);
  }
}

/* A hit leads to its face and that to its vertices, each far from the last. Asked for together, they arrive together. */
KS_INLINE void core_prefetch_surfaces(const KernelGlobals *kg, const Core *core)
{
  Chosen chosen;
  const Face *faces[CORE_PATHS];
  choose_paths(&chosen, core, STAGE_SURFACE, false);
  for (uint i = 0; i < chosen.count; i++) {
    faces[i] = kg->faces + kg->triangles[core->paths[chosen.slots[i]].hit.triangle].face;
    prefetch(faces[i]);
  }
  for (uint i = 0; i < chosen.count; i++) {
    prefetch(kg->vertices + faces[i]->a);
    prefetch(kg->vertices + faces[i]->b);
    prefetch(kg->vertices + faces[i]->c);
  }
}

KS_INLINE void core_trace_rays(const KernelGlobals *kg, Core *core)
{
  Stream stream;
  Departure sent[STAGE_COUNT];
  stream.count = 0;
#define SEND(name, STAGE, KIND, needed, lanes) IF_RAY(KIND, if (needed) core_send_rays(kg, STAGE, core, &stream, sent + STAGE);)
  STAGES(SEND)
  stream_trace(kg, &stream);
#define RECEIVE(name, STAGE, KIND, needed, lanes) IF_RAY(KIND, if (needed) core_land_rays(kg, STAGE, core, sent + STAGE);)
  STAGES(RECEIVE)
}

KS_INLINE void megakernel(const KernelGlobals *kg)
{
  WorkQueue queue = work_queue(&kg->counters->next_sample, launch_size(kg), OPTION(work_batch));
  Core core = {};
  Chosen idle;
  while (choose_paths(&idle, &core, STAGE_CAMERA, false), idle.count < CORE_PATHS || !queue.is_empty) {
    for (uint i = 0; i < idle.count && work_claim(&queue); i++) {
      core.paths[idle.slots[i]].work = queue.claimed;
      run_stage(kg, STAGE_CAMERA, core.paths + idle.slots[i], core.shadows + idle.slots[i]);
    }
    core_trace_rays(kg, &core);
    if (SCENE_HAS(SMOOTH_NORMALS) || SCENE_HAS(ATTRIBUTES)) {
      core_prefetch_surfaces(kg, &core);
    }

#define RUN_TOGETHER(name, STAGE, KIND, needed, lanes) \
    if (STAGE != STAGE_CAMERA && is_run_alone(kg, STAGE)) { \
      core_run_stage(kg, STAGE, &core); \
    }
    STAGES(RUN_TOGETHER)
  }
}

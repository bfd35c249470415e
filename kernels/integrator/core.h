/* The megakernel on a CPU core. It keeps many paths, and takes them through each stage together,
 * which hides the waits that a GPU hides with its warps. */
#pragma once

#include "bvh/stream.h"
#include "integrator/rays.h"

#define CORE_PATHS OPTION(core_paths)

typedef struct {
  Path paths[CORE_PATHS];
  Shadow shadows[CORE_PATHS];
} Core;

typedef struct {
  uint slots[CORE_PATHS], count;
} Chosen;

/* Lists first and acts afterwards, since a branch for each path would often be mispredicted. */
KS_INLINE void choose_paths(Chosen *chosen, const Core *core, const uint stage)
{
  uint count = 0;
  for (uint slot = 0; slot < CORE_PATHS; slot++) {
    const bool has_shadow = core->shadows[slot].is_waiting;
    chosen->slots[count] = slot;
    count += stage == STAGE_SHADOW ? has_shadow : (core->paths[slot].stage == stage) & !(stage == STAGE_FINISH && has_shadow);
  }
  chosen->count = count;
}

KS_INLINE void core_run_stage(const KernelGlobals *kg, const uint stage, Core *core)
{
  Chosen chosen;
  choose_paths(&chosen, core, stage);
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
  choose_paths(&sent->chosen, core, stage);
  sent->rays = stream->rays + stream->count;
  for (uint i = 0; i < sent->chosen.count; i++) {
    const Path *path = core->paths + sent->chosen.slots[i];
    const Shadow *shadow = core->shadows + sent->chosen.slots[i];
    stream_add(kg, stream, ray_query(kg, stage, path, shadow), stage == STAGE_SHADOW ? &shadow->ray : &path->ray);
  }
}

KS_INLINE void core_land_rays(const KernelGlobals *kg, const uint stage, Core *core, const Departure *sent)
{
  for (uint i = 0; i < sent->chosen.count; i++) {
    Path *path = core->paths + sent->chosen.slots[i];
    path->hit = sent->rays[i].hit;
    ray_land(kg, stage, path, core->shadows + sent->chosen.slots[i]);
  }
}

/* A hit leads to its face and that to its vertices, each far from the last. Asked for together, they arrive together. */
KS_INLINE void core_prefetch_surfaces(const KernelGlobals *kg, const Core *core)
{
  Chosen chosen;
  const Face *faces[CORE_PATHS];
  choose_paths(&chosen, core, STAGE_SURFACE);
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
  Departure shadows, rays, steps;
  stream.count = 0;
  core_send_rays(kg, STAGE_SHADOW, core, &stream, &shadows);
  core_send_rays(kg, STAGE_INTERSECT, core, &stream, &rays);
  if (has_subsurface(kg)) {
    core_send_rays(kg, STAGE_SUBSURFACE, core, &stream, &steps);
  }
  stream_trace(kg, &stream);
  core_land_rays(kg, STAGE_SHADOW, core, &shadows);
  core_land_rays(kg, STAGE_INTERSECT, core, &rays);
  if (has_subsurface(kg)) {
    core_land_rays(kg, STAGE_SUBSURFACE, core, &steps);
  }
}

KS_INLINE void megakernel(const KernelGlobals *kg)
{
  WorkQueue queue = work_queue(&kg->counters->next_sample, launch_size(kg), OPTION(work_batch));
  Core core = {};
  Chosen idle;
  for (choose_paths(&idle, &core, STAGE_CAMERA); idle.count < CORE_PATHS || !queue.is_empty; choose_paths(&idle, &core, STAGE_CAMERA)) {
    for (uint i = 0; i < idle.count && work_claim(&queue); i++) {
      core.paths[idle.slots[i]].work = queue.claimed;
      run_stage(kg, STAGE_CAMERA, core.paths + idle.slots[i], core.shadows + idle.slots[i]);
    }
    core_trace_rays(kg, &core);

    if (SCENE_HAS(MEDIA)) {
      core_run_stage(kg, STAGE_VOLUME, &core);
    }
    if (SCENE_HAS(SMOOTH_NORMALS) || SCENE_HAS(ATTRIBUTES)) {
      core_prefetch_surfaces(kg, &core);
    }
    core_run_stage(kg, STAGE_BACKGROUND, &core);
    core_run_stage(kg, STAGE_SURFACE, &core);
    if (shadows_cross_surfaces(kg)) {
      core_run_stage(kg, STAGE_SHADOW, &core);
    }
    core_run_stage(kg, STAGE_FINISH, &core);
  }
}

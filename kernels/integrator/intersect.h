/* The intersect stage: finds the surface that the path's ray ends at. */
#pragma once

#include "bvh/intersect.h"
#include "integrator/state.h"

KS_INLINE uint stage_at_end_of_ray(const Path *path) { return path->hit.triangle == NONE ? STAGE_BACKGROUND : STAGE_SURFACE; }

KS_INLINE void stage_intersect(const KernelGlobals *kg, Path *path)
{
  path->hit = intersect_closest(kg, path->ray, sampler_bits(path->sampler, path->vertex, DRAW_OPACITY));
  const bool may_cross_media = SCENE_HAS(BOUNDARIES) || (SCENE_HAS(MEDIA) && !media_are_empty(&path->media));
  path->stage = may_cross_media ? STAGE_VOLUME : stage_at_end_of_ray(path);
}

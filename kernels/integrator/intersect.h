/* The intersect stage: finds the surface that the path's ray ends at. */
#pragma once

#include "bvh/intersect.h"
#include "integrator/state.h"

KS_INLINE uint stage_at_end_of_ray(const Path *path) { return path->hit.triangle == NONE ? STAGE_BACKGROUND : STAGE_SURFACE; }

KS_INLINE Query path_query(const KernelGlobals *kg, const Path *path)
{
  return query_closest(SCENE_HAS(OPACITY) ? sampler_bits(path->sampler, path->vertex, DRAW_OPACITY) : 0);
}

KS_INLINE void intersect_land(const KernelGlobals *kg, Path *path)
{
  if (SCENE_HAS(COINCIDENCE) && path->hit.triangle != NONE) {
    path->hit.distance = fmax(path->hit.distance - coincidence_slack(&path->ray, path->hit.distance), 0.0f);
  }
  if (SCENE_HAS(FAR_PLANE) && path->ray.kind == RAY_CAMERA &&
      path->hit.distance * dot(path->ray.direction, unpack3(kg->params.camera.forward)) > kg->params.camera.visible_depth) {
    path->hit.triangle = NONE;
  }
  const bool may_cross_media = SCENE_HAS(BOUNDARIES) || (SCENE_HAS(MEDIA) && !media_are_empty(&path->media));
  path->stage = may_cross_media ? STAGE_VOLUME : stage_at_end_of_ray(path);
}

/* The surface stage calls this first, which keeps it out of the loop that traces rays. */
KS_INLINE void settle_hit(const KernelGlobals *kg, Path *path)
{
  if (SCENE_HAS(COINCIDENCE) && path->hit.twin == TWIN_UNSETTLED) {
    const Hit settled = intersect_settled(kg, path->ray, FAR_AWAY, path_query(kg, path).opacity_seed);
    path->hit.twin = NONE;
    if (settled.triangle != NONE) {
      path->hit = settled;
    }
  }
}

KS_INLINE void stage_intersect(const KernelGlobals *kg, Path *path)
{
  path->hit = intersect(kg, path_query(kg, path), path->ray);
  intersect_land(kg, path);
}

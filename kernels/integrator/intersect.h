/* The intersect stage: finds the surface that the path's ray ends at. */
#pragma once

#include "bvh/intersect.h"
#include "integrator/state.h"

KS_INLINE uint stage_at_end_of_ray(const Path *path) { return path->hit.triangle == NONE ? STAGE_BACKGROUND : STAGE_SURFACE; }

KS_INLINE uint path_opacity_seed(const KernelGlobals *kg, const Path *path)
{
  return SCENE_HAS(OPACITY) ? sampler_bits(path->sampler, path->vertex, DRAW_OPACITY) : 0;
}

KS_INLINE Query stage_intersect_query(const KernelGlobals *kg, const Path *path, const Shadow *shadow)
{
  return query_closest(path_opacity_seed(kg, path));
}

KS_INLINE void stage_intersect_land(const KernelGlobals *kg, Path *path, Shadow *shadow, const Hit hit)
{
  path->hit = hit;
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
    const Hit settled = intersect_settled(kg, path->ray, FAR_AWAY, path_opacity_seed(kg, path));
    path->hit.twin = NONE;
    if (settled.triangle != NONE) {
      path->hit = settled;
    }
  }
}

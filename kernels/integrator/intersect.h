/* The two stages that trace rays through the whole scene. */
#pragma once

#include "bvh/traverse.h"
#include "integrator/state.h"

KS_INLINE void stage_intersect(const KernelGlobals *kg, Path *path)
{
  path->hit = intersect_closest(kg, &path->ray, sampler_bits(path->sampler, path->vertex, DRAW_OPACITY));
  path->stage = path->hit.triangle == NONE ? STAGE_BACKGROUND : STAGE_SURFACE;
}

KS_INLINE void stage_shadow(const KernelGlobals *kg, Path *path, const Shadow *shadow)
{
  if (!intersect_shadow(kg, &shadow->ray, shadow->distance, shadow->opacity_seed)) {
    path->radiance += shadow->radiance;
  }
}

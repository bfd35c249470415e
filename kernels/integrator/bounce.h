/* Whether a path goes on after it has scattered, on a surface or in a medium. */
#pragma once

#include "integrator/state.h"

/* Russian roulette. The root ends fewer dim paths than the throughput itself would, for less noise. */
KS_INLINE bool survives_roulette(const KernelGlobals *kg, Path *path, const bool is_at_a_mirror)
{
  if (path->bounce <= (uint)OPTION(roulette_after) || (is_at_a_mirror && !OPTION(roulette_on_mirrors))) {
    return true;
  }
  const float survival = fmin(sqrt(max_component(path->throughput)), 1.0f);
  path->throughput *= 1.0f / survival;
  return sampler_number(kg, path->sampler, path->vertex, DRAW_ROULETTE) < survival;
}

/* The path has its new ray and throughput. `pdf` is the ray's density for each light sample that the vertex took. */
KS_INLINE void bounce(const KernelGlobals *kg, Path *path, const float pdf, const float3 receiver_normal)
{
  path->ray_pdf = OPTION(light_sampling) ? pdf : 0.0f;
  path->receiver_normal = receiver_normal;
  path->bounce++;
  DEBUG_PROBE("pdf", pdf);
  DEBUG_COUNT("Path length", 1);

  /* Roulette would hide a NaN, and a ray made of them would visit every node. Hand it to the film to count. */
  const float all_values = sum_components(path->throughput + path->ray.direction);
  if (!is_finite(all_values)) {
    path->radiance = splat(all_values);
    DEBUG_END("an invalid value");
  }
  else if (is_black(path->throughput)) {
    DEBUG_END("the sample carries no light");
  }
  else if (!survives_roulette(kg, path, pdf == 0.0f)) {
    DEBUG_END("roulette");
  }
  else {
    path->stage = STAGE_INTERSECT;
  }
}

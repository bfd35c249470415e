/* Light that a path runs into, weighed against the light sample that could have found it. */
#pragma once

#include "integrator/fork.h"
#include "light/light.h"
#if KS_EXPERIMENTAL
#  include "light/each.h"
#endif

/* The probability that the previous vertex's light sample chose `emitter`, or the environment for NONE. */
KS_INLINE float light_choice_probability(const KernelGlobals *kg, const Path *path, const uint emitter)
{
#if KS_EXPERIMENTAL
  if (is_branched(kg) && path->sampled_each_light) {
    return emitter == NONE ? 1.0f : emitter_probability_in_light(kg, emitter);
  }
#endif
  const Receiver receiver = {path->ray.origin, path->receiver_normal, path->ray.time};
  return emitter == NONE ? environment_probability(kg, &receiver) : emitter_probability(kg, &receiver, emitter);
}

/* `pdf` is the density of the ray's direction once that light is chosen. */
KS_INLINE void add_found_light(const KernelGlobals *kg, Path *path, float3 radiance, const uint emitter, const float pdf)
{
  DEBUG_PROBE("emission", radiance);
  if (path->ray_pdf > 0.0f) {
    const float light_pdf = pdf * light_choice_probability(kg, path, emitter);
    const float weight = power_heuristic(path->ray_pdf, light_pdf);
    DEBUG_PROBE("emission_light_pdf", light_pdf);
    DEBUG_PROBE("emission_mis_weight", weight);
    radiance *= weight;
  }
  path->radiance += clamp_indirect(kg, path->throughput * radiance, (int)path->bounce - 1);
}

KS_INLINE void add_surface_emission(const KernelGlobals *kg, Path *path, const Surface *surface)
{
  if (!SCENE_HAS(EMITTERS) || surface->part.first_emitter == NONE) {
    return;
  }
  const float3 radiance = emission_at(kg, surface->part.material, surface->face, path->hit.barycentric, surface->from_behind);
  add_found_light(kg, path, radiance, surface_emitter(surface), surface_light_pdf(surface, path->ray.direction, path->hit.distance));
}

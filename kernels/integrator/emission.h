/* Light that a path runs into, weighed against the light sample that could have found it. */
#pragma once

#include "integrator/fork.h"
#include "light/light.h"

/* `*density` comes in as that of the path's ray once `emitter` is chosen, and must go out with the chance of that choice in it. */
HOOK(bool, light_density, (const KernelGlobals *kg, const Path *path, const uint emitter, float *density))

/* The density with which the previous vertex's light sample finds the path's ray. `emitter` is NONE for the environment. */
KS_INLINE float found_light_density(const KernelGlobals *kg, const Path *path, const uint emitter, float density)
{
  if (ANY_HOOK(light_density, (kg, path, emitter, &density))) {
    return density;
  }
  const Receiver receiver = {path->ray.origin, path->receiver_normal, path->ray.time};
  return density * (emitter == NONE ? environment_probability(kg, &receiver) : emitter_probability(kg, &receiver, emitter));
}

KS_INLINE float surface_light_density(const KernelGlobals *kg, const Path *path, const Surface *surface)
{
  return found_light_density(kg, path, surface_emitter(surface), triangle_light_density(surface, path->ray.direction, path->hit.distance));
}

/* Whether a light sample could have found what the path's ray has. If not, the light's density is not worked out. */
KS_INLINE bool competes_with_a_light_sample(const Path *path) { return path->ray_pdf > 0.0f; }

KS_INLINE void add_found_light(const KernelGlobals *kg, Path *path, float3 radiance, const float light_pdf)
{
  DEBUG_PROBE("emission", radiance);
  if (competes_with_a_light_sample(path)) {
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
  add_found_light(kg, path, radiance, competes_with_a_light_sample(path) ? surface_light_density(kg, path, surface) : 0.0f);
}

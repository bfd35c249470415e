/* Shadow rays: setting one up for a light sample, and the stage that traces it. */
#pragma once

#include "bvh/intersect.h"
#include "integrator/state.h"
#include "light/light.h"

KS_INLINE Shadow no_shadow(void)
{
  const Shadow shadow = {{splat(0.0f)}};
  return shadow;
}

/* `ray` leaves the vertex for the light, of which the vertex takes `samples`. It sends on `value`, and finds it with `pdf`. */
KS_INLINE Shadow shadow_to_light(const KernelGlobals *kg, const Path *path, const LightSample *light, const float samples,
                                 const Ray ray, const float3 value, const float pdf)
{
  const float light_pdf = light->arrival.pdf * samples;
  const float weight = power_heuristic(light_pdf, pdf);
  const float3 radiance = light->arrival.radiance * value * (weight / light_pdf);
  DEBUG_PROBE("light_direction", light->arrival.direction);
  DEBUG_PROBE("light_pdf", light_pdf);
  DEBUG_PROBE("light_bsdf_pdf", pdf);
  DEBUG_PROBE("light_mis_weight", weight);
  DEBUG_PROBE("light_estimate", radiance);

  Shadow shadow = {ray, FAR_AWAY, clamp_indirect(kg, path->throughput * radiance, path->bounce), path->media};
  if (!light->is_distant) {
    /* In units of the whole way, and stopping just short of the light. */
    shadow.ray.direction = light->target - ray.origin;
    shadow.distance = 0.9999f;
    DEBUG_PROBE("light_position", light->target);
  }
  return shadow;
}

/* Beer's law, between two places on the ray. Only a leak in a mesh leaves a medium that has no end. */
KS_INLINE float3 media_transmittance(const KernelGlobals *kg, const Media *media, const Ray *ray, const float from, const float to)
{
  if (!SCENE_HAS(MEDIA) || to == FAR_AWAY) {
    return splat(1.0f);
  }
  const Medium medium = media_sum(kg, media, ray->kind);
  return exp((medium.absorption + medium.scattering) * ((from - to) * length(ray->direction)));
}

/* The share of the light that gets through. */
KS_INLINE float3 shadow_transmittance(const KernelGlobals *kg, const Shadow *shadow)
{
  Ray ray = shadow->ray;
  Media media = shadow->media;
  if (!SCENE_HAS(BLENDING) && !SCENE_HAS(BOUNDARIES)) {
    return intersect_any(kg, ray, shadow->distance) ? splat(0.0f) : media_transmittance(kg, &media, &ray, 0.0f, shadow->distance);
  }

  float3 transmittance = splat(1.0f);
  float reached = 0.0f;
  Crossings crossings;
  crossings_start(&crossings);
  ray.kind |= RAY_BOUNDARY;
  while (!is_black(transmittance) && next_crossing(kg, ray, shadow->distance, &crossings)) {
    const Crossing crossing = crossings.last;
    transmittance *= 1.0f - crossing.opacity;
    if (SCENE_HAS(BOUNDARIES) && crossing.opacity == 0.0f) {
      transmittance *= media_transmittance(kg, &media, &ray, reached, crossing.distance);
      media_cross(kg, &media, crossing.part, crossing.enters);
      reached = crossing.distance;
    }
  }
  return crossings.is_blocked ? splat(0.0f) : transmittance * media_transmittance(kg, &media, &ray, reached, shadow->distance);
}

KS_INLINE void stage_shadow(const KernelGlobals *kg, Path *path, const Shadow *shadow)
{
  const float3 transmittance = shadow_transmittance(kg, shadow);
  DEBUG_PROBE("light_transmittance", transmittance);
  if (!is_black(transmittance)) {
    path->radiance += shadow->radiance * transmittance;
  }
}

/* Shadow rays: setting one up for a light sample, and the stage that traces it. */
#pragma once

#include "bvh/intersect.h"
#include "integrator/state.h"
#include "light/light.h"

/* Whether rays from the side of `target` meet another emitter that lies in the same place as this one.
 * Only that one shines there. `target` is the emitter's margin off its face. */
KS_RARE bool emitter_is_covered(const KernelGlobals *kg, const uint index, const float3 target, const float3 to_light, const float time)
{
  const Emitter emitter = emitter_at(kg, index, time);
  const float3 inward = unpack3(emitter.normal) * copysign(1.0f, dot(unpack3(emitter.normal), to_light));
  const Ray ray = {target - inward * emitter.margin, inward, NONE, RAY_DIFFUSE | RAY_GLOSSY | RAY_TRANSMISSION, time};
  const uint opacity_seed = as_uint(target.x) ^ hash_uint(as_uint(target.y) ^ hash_uint(as_uint(target.z)));
  const Hit hit = intersect_settled(kg, ray, 4.0f * emitter.margin, opacity_seed);
  if (hit.triangle == NONE) {
    return false;
  }
  const Triangle met = kg->triangles[hit.triangle];
  const uint part = triangle_part(kg, &met, hit.instance);
  return kg->parts[part].first_emitter != NONE && (part != emitter.part || met.face != emitter.face);
}

/* `ray` leaves the vertex for the light, of which the vertex takes `samples`. It sends on `value`, and finds it with `pdf`. */
KS_INLINE Shadow shadow_to_light(const KernelGlobals *kg, const Path *path, const LightSample *light, const float samples,
                                 const Ray ray, const float3 value, const float pdf)
{
  const float light_pdf = light->arrival.pdf * samples;
  const float weight = SCENE_HAS(LAMPS) && light->is_a_lamp ? 1.0f : power_heuristic(light_pdf, pdf);
  const float3 radiance = light->arrival.radiance * value * (weight / light_pdf);
  DEBUG_PROBE("light_direction", light->arrival.direction);
  DEBUG_PROBE("light_pdf", light_pdf);
  DEBUG_PROBE("light_bsdf_pdf", pdf);
  DEBUG_PROBE("light_mis_weight", weight);
  DEBUG_PROBE("light_estimate", radiance);

  const float3 carried = clamp_indirect(kg, path->throughput * radiance, path->bounce);
  Shadow shadow = {!is_black(carried), ray, FAR_AWAY, carried, path->media};
  if (!light->is_distant) {
    /* In units of the whole way, and stopping just short of the light. */
    shadow.ray.direction = light->target - ray.origin;
    shadow.distance = 0.9999f;
    DEBUG_PROBE("light_position", light->target);
  }
  if (SCENE_HAS(OVERLAPPING_EMITTERS) && shadow.is_waiting && light->emitter != NONE &&
      kg->parts[kg->emitters[light->emitter].part].overlaps_an_emitter) {
    shadow.is_waiting = !emitter_is_covered(kg, light->emitter, light->target, light->arrival.direction, ray.time);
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

/* If not, a shadow ray is one query for anything opaque. */
KS_INLINE bool shadows_cross_surfaces(const KernelGlobals *kg) { return SCENE_HAS(BLENDING) || SCENE_HAS(BOUNDARIES); }

/* The share of the light that gets through every half-transparent surface and boundary on its way. */
KS_INLINE float3 crossing_transmittance(const KernelGlobals *kg, const Shadow *shadow)
{
  Ray ray = shadow->ray;
  Media media = shadow->media;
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

KS_INLINE void add_shadowed_light(const KernelGlobals *kg, Path *path, Shadow *shadow, const float3 transmittance)
{
  DEBUG_PROBE("light_transmittance", transmittance);
  if (!is_black(transmittance)) {
    path->radiance += shadow->radiance * transmittance;
  }
  shadow->is_waiting = false;
}

KS_INLINE Query stage_shadow_query(const KernelGlobals *kg, const Path *path, const Shadow *shadow) { return query_any(shadow->distance); }

KS_INLINE void stage_shadow_land(const KernelGlobals *kg, Path *path, Shadow *shadow, const Hit hit)
{
  const bool is_blocked = hit.triangle != NONE;
  add_shadowed_light(kg, path, shadow, is_blocked ? splat(0.0f) : media_transmittance(kg, &shadow->media, &shadow->ray, 0.0f, shadow->distance));
}

/* It takes the place of those two in a scene whose shadows cross surfaces, since one query cannot do that. */
KS_INLINE void shadow_cross_surfaces(const KernelGlobals *kg, Path *path, Shadow *shadow)
{
  add_shadowed_light(kg, path, shadow, crossing_transmittance(kg, shadow));
}

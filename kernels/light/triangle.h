/* Emissive triangles. A point on one is chosen evenly over its area. */
#pragma once

#include "light/sample.h"
#include "sample/warp.h"
#include "scene/material.h"

/* It comes last in the list, and has every index that the others do not. */
KS_INLINE bool triangle_light_has_index(const KernelGlobals *kg, const uint index) { return true; }

/* The density over solid angle of a uniform point on a triangle. */
KS_INLINE float triangle_solid_angle_pdf(const float area, const float distance_squared, const float cosine)
{
  return distance_squared / fmax(area * fabs(cosine), 1e-30f);
}

/* For a ray that has met an emissive face: which emitter that is, and the density of sampling it in that direction. */
KS_INLINE uint surface_emitter(const Surface *surface) { return surface->part.first_emitter + surface->face - surface->part.first_face; }

KS_INLINE float triangle_light_density(const Surface *surface, const float3 direction, const float distance)
{
  return triangle_solid_angle_pdf(surface->area, square(distance), dot(surface->geometric_normal, direction));
}

/* The tree weighs a moving emitter by where it is half way through, which costs noise and no bias. */
KS_INLINE Emitter emitter_at(const KernelGlobals *kg, const uint index, const float time)
{
  Emitter emitter = SCENE_LOAD(kg->emitters + index);
  const uint instance = kg->parts[emitter.part].instance;
  if (SCENE_HAS(MOTION) && instance != NONE && instance_moves(kg, instance)) {
    const Transform pose = world_from_instance(kg, instance, time);
    const float3 a = transform_point(pose, unpack3(emitter.a)), b = transform_point(pose, unpack3(emitter.b)),
                 c = transform_point(pose, unpack3(emitter.c));
    const float3 perpendicular = cross(b - a, c - a) * kg->instances[instance].handedness;
    emitter.a = pack3(a);
    emitter.b = pack3(b);
    emitter.c = pack3(c);
    emitter.normal = pack3(normalize_or(perpendicular, splat(0.0f)));
    emitter.area = 0.5f * length(perpendicular);
  }
  return emitter;
}

KS_INLINE LightSample triangle_light_sample(const KernelGlobals *kg, const uint index, const Receiver *receiver, const float2 u)
{
  const Emitter emitter = emitter_at(kg, index, receiver->time);
  DEBUG_PROBE("light", emitter.part);
  const float2 at = sample_triangle(u);
  const float3 point = INTERPOLATE(unpack3(emitter.a), unpack3(emitter.b), unpack3(emitter.c), at);
  const float3 front = unpack3(emitter.normal), offset = point - receiver->position;

  LightSample light;
  light.arrival.direction = normalize_or(offset, front);
  const float cosine = -dot(front, light.arrival.direction);
  light.arrival.pdf = triangle_solid_angle_pdf(emitter.area, dot(offset, offset), cosine);
  light.arrival.radiance = emission_at(kg, emitter.material, emitter.face, at, cosine < 0.0f);
  if (SCENE_HAS(OPACITY) && kg->materials[emitter.material].alpha_mode != ALPHA_OPAQUE) {
    light.arrival.radiance *= opacity_at(kg, emitter.material, emitter.face, at);
  }
  light.is_distant = light.is_a_lamp = false;
  light.emitter = index;
  light.visibility = kg->parts[emitter.part].visibility;
  light.target = point + front * copysign(emitter.margin, cosine);
  return light;
}

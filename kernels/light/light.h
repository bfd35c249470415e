/* Light sampling over the environment, the emissive triangles and the lamps, and the densities that MIS needs. */
#pragma once

#include "light/environment.h"
#include "light/tree.h"
#include "scene/material.h"

typedef struct {
  Arrival arrival;
  bool is_distant;
  float3 target;   /* Where the shadow ray ends, unless the light is distant. */
  uint visibility; /* The kinds of ray that would see it. */
  bool is_a_lamp;  /* No ray can hit it, so its `pdf` is just the chance of choosing it. */
  uint emitter;    /* NONE for a lamp or the environment. */
} LightSample;

/* How often the environment is chosen. Neither estimate knows of shadows, so both kinds keep a share. */
KS_INLINE float environment_share(const KernelGlobals *kg, const float tree_importance)
{
  if (!SCENE_HAS(ENVIRONMENT) || !SCENE_HAS(EMITTERS)) {
    return SCENE_HAS(ENVIRONMENT) ? 1.0f : 0.0f;
  }
  const float irradiance = kg->params.environment_irradiance * OPTION(environment_strength);
  return tree_importance > 0.0f ? clamp(irradiance / (irradiance + tree_importance), 0.1f, 0.9f) : 1.0f;
}

/* The density over solid angle of a uniform point on a triangle. */
KS_INLINE float triangle_solid_angle_pdf(const float area, const float distance_squared, const float cosine)
{
  return distance_squared / fmax(area * fabs(cosine), 1e-30f);
}

/* For a ray that has met an emissive face: which emitter that is, and the density of sampling it in that direction. */
KS_INLINE uint surface_emitter(const Surface *surface) { return surface->part.first_emitter + surface->face - surface->part.first_face; }

KS_INLINE float surface_light_pdf(const Surface *surface, const float3 direction, const float distance)
{
  return triangle_solid_angle_pdf(surface->area, square(distance), dot(surface->geometric_normal, direction));
}

KS_INLINE LightSample no_light(void)
{
  const LightSample light = {{splat(0.0f), splat(0.0f), 0.0f}, true, splat(0.0f), RAY_ANY, false, NONE};
  return light;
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

KS_INLINE LightSample lamp_sample(const Lamp lamp, const Receiver *receiver)
{
  const float3 offset = lamp.is_distant ? -unpack3(lamp.direction) : unpack3(lamp.position) - receiver->position;
  const float3 direction = normalize_or(offset, -unpack3(lamp.direction));
  const float cone = square(saturate01(lamp.cone_offset - lamp.cone_scale * dot(direction, unpack3(lamp.direction))));
  /* glTF recommends this fade towards the end of a lamp's range. */
  const float in_range = saturate01(1.0f - square(dot(offset, offset) * square(lamp.inverse_range)));
  const LightSample light = {{direction, unpack3(lamp.intensity) * (cone * in_range / fmax(dot(offset, offset), 1e-20f)), 1.0f},
                             lamp.is_distant != 0, unpack3(lamp.position), RAY_ANY, true, NONE};
  return light;
}

KS_INLINE LightSample emitter_sample(const KernelGlobals *kg, const uint index, const Receiver *receiver, const float2 u)
{
  if (SCENE_HAS(LAMPS) && kg->emitters[index].part == NONE) {
    return lamp_sample(kg->lamps[kg->emitters[index].face], receiver);
  }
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

/* Choices use up the bits of a random number. After unlikely ones, too few are left to place a point. */
KS_INLINE float2 refresh_if_spent(const float2 u, const float probability)
{
  return probability > 1e-3f ? u : make_float2(unit_float(hash_pair(hash_uint(as_uint(u.y)), as_uint(u.x))), u.y);
}

/* One light, chosen by how much it is likely to matter. */
KS_INLINE LightSample light_sample(const KernelGlobals *kg, const Receiver *receiver, const float2 u)
{
  float4 importance = make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  if (SCENE_HAS(EMITTERS)) {
    importance = light_node_importance(kg, 0, receiver);
  }
  const float share = environment_share(kg, sum_of_four(importance));

  LightSample light = no_light();
  if (SCENE_HAS(ENVIRONMENT) && (!SCENE_HAS(EMITTERS) || u.x < share)) {
    light.arrival = environment_sample(kg, make_float2(fmin(u.x / share, BELOW_ONE), u.y));
    light.arrival.pdf *= share;
  }
  else if (SCENE_HAS(EMITTERS)) {
    float probability = 1.0f - share;
    float u_choice = fmin((u.x - share) / probability, BELOW_ONE);
    const uint emitter = light_tree_sample(kg, receiver, importance, &u_choice, &probability);
    if (emitter != NONE) {
      light = emitter_sample(kg, emitter, receiver, refresh_if_spent(make_float2(u_choice, u.y), probability));
      light.arrival.pdf *= probability;
    }
  }
  return light;
}

/* The probabilities with which light_sample chooses the environment, and one emitter. */
KS_INLINE float environment_probability(const KernelGlobals *kg, const Receiver *receiver)
{
  return environment_share(kg, SCENE_HAS(EMITTERS) ? sum_of_four(light_node_importance(kg, 0, receiver)) : 0.0f);
}

KS_INLINE float emitter_probability(const KernelGlobals *kg, const Receiver *receiver, const uint emitter)
{
  float root_importance = 0.0f;
  const float probability = light_tree_probability(kg, receiver, kg->emitters[emitter].slot, &root_importance);
  return probability * (1.0f - environment_share(kg, root_importance));
}

/* The choice of a light for a light sample, and the probabilities of that choice, which MIS needs. */
#pragma once

#include "light/environment.h"
#include "light/lamp.h"
#include "light/tree.h"
#include "light/triangle.h"

/* The kinds of light, in the order in which they are asked for an index. */
#define LIGHT_KINDS(X) X(environment) X(lamp) X(triangle)

/* A sample of one light, whose density leaves out the chance of choosing that light. */
KS_INLINE LightSample one_light_sample(const KernelGlobals *kg, const uint index, const Receiver *receiver, const float2 u)
{
#define SAMPLE_IF_ITS_KIND(kind) if (kind##_light_has_index(kg, index)) return kind##_light_sample(kg, index, receiver, u);
  LIGHT_KINDS(SAMPLE_IF_ITS_KIND)
  return no_light();
}

/* How often the environment is chosen. Neither estimate knows of shadows, so both kinds keep a share. */
KS_INLINE float environment_share(const KernelGlobals *kg, const float tree_importance)
{
  if (!SCENE_HAS(ENVIRONMENT) || !SCENE_HAS(EMITTERS)) {
    return SCENE_HAS(ENVIRONMENT) ? 1.0f : 0.0f;
  }
  const float irradiance = kg->params.environment_irradiance * OPTION(environment_strength);
  return tree_importance > 0.0f ? clamp(irradiance / (irradiance + tree_importance), 0.1f, 0.9f) : 1.0f;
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
    light = one_light_sample(kg, NONE, receiver, make_float2(fmin(u.x / share, BELOW_ONE), u.y));
    light.arrival.pdf *= share;
  }
  else if (SCENE_HAS(EMITTERS)) {
    float probability = 1.0f - share;
    float u_choice = fmin((u.x - share) / probability, BELOW_ONE);
    const uint emitter = light_tree_sample(kg, receiver, importance, &u_choice, &probability);
    if (emitter != NONE) {
      light = one_light_sample(kg, emitter, receiver, refresh_if_spent(make_float2(u_choice, u.y), probability));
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

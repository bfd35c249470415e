/* Sampling of every light in turn.
 * Here a light is an emissive object or a lamp, several of them if there are many, or the environment, which comes last. */
#pragma once

#include "light/light.h"

KS_INLINE uint light_count(const KernelGlobals *kg) { return kg->params.light_groups + (SCENE_HAS(ENVIRONMENT) ? 1 : 0); }

/* The probability of an emitter within its own light. */
KS_INLINE float emitter_probability_in_light(const KernelGlobals *kg, const uint emitter)
{
  return kg->emitters[emitter].power_through - kg->emitters[emitter].power_before;
}

KS_FUNC LightSample light_sample_one(const KernelGlobals *kg, const uint light_index, const Receiver *receiver, const float2 u)
{
  if (!SCENE_HAS(EMITTERS) || light_index == kg->params.light_groups) {
    return environment_light_sample(kg, NONE, receiver, u);
  }

  uint low = kg->light_groups[light_index], high = kg->light_groups[light_index + 1] - 1;
  while (low < high) {
    const uint middle = (low + high) / 2;
    if (kg->emitters[middle].power_through > u.x) {
      high = middle;
    }
    else {
      low = middle + 1;
    }
  }
  const float probability = emitter_probability_in_light(kg, low);
  const float u_left = fmin((u.x - kg->emitters[low].power_before) / probability, BELOW_ONE);
  LightSample light = one_light_sample(kg, low, receiver, refresh_if_spent(make_float2(u_left, u.y), probability));
  light.arrival.pdf *= probability;
  return light;
}

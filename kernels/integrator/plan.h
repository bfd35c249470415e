/* What a path does at a vertex: which light sample it takes, and which lobe it follows. */
#pragma once

#include "integrator/state.h"
#include "light/light.h"

typedef struct {
  bool samples_light;
  Sampler light_sampler;
  uint light;          /* For a feature that chooses the light itself. Otherwise it is NONE. */
  float light_samples; /* How many the vertex takes, over all of the times that the path comes to it. */

  bool scatters;
  uint lobe; /* The one to follow, or NONE to choose by the selection weights. */
} VertexPlan;

KS_INLINE VertexPlan plain_plan(const Path *path, const bool samples_light)
{
  const VertexPlan plan = {samples_light, path->sampler, NONE, 1.0f, true, NONE};
  return plan;
}

/* Takes a light sample in place of the core's. The feature must then give the same density in the hook light_density. */
HOOK(bool, light_sample, (const KernelGlobals *kg, const VertexPlan *plan, const Receiver *receiver, const float2 u, LightSample *light))

KS_INLINE LightSample planned_light_sample(const KernelGlobals *kg, const VertexPlan *plan, const Receiver *receiver, const float2 u)
{
  LightSample light = no_light();
  return ANY_HOOK(light_sample, (kg, plan, receiver, u, &light)) ? light : light_sample(kg, receiver, u);
}

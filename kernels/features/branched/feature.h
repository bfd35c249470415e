/* Branched path tracing.
 *
 * The first surface that a camera ray meets is saved as a fork. Each visit to it takes one light sample and
 * follows one lobe as a plain path, whose end brings the path back for the next visit. */
#pragma once

#include "features/branched/each_light.h"
#include "integrator/stages.h"

/* Branch j of sample s is point s * count + j of its own pattern, so branches are stratified across samples too. */
KS_INLINE Sampler branch_sampler(const Sampler camera, const uint pattern, const uint branch, const uint count)
{
  const Sampler sampler = {hash_pair(~camera.seed, pattern), camera.index * count + branch};
  return sampler;
}

KS_INLINE uint branches_of_a_lobe(const KernelGlobals *kg, const uint kind)
{
  return kind == KIND_DIFFUSE      ? OPTION(diffuse_samples) :
         kind == KIND_GLOSSY       ? OPTION(glossy_samples) :
         kind == KIND_TRANSMISSION ? OPTION(transmission_samples) :
                                     OPTION(subsurface_samples);
}

KS_INLINE bool branched_on_needs_fork(const KernelGlobals *kg) { return true; }

KS_INLINE bool branched_on_return_to_fork(const KernelGlobals *kg, Path *path)
{
  if (path->branched.next < path->branched.count) {
    return true;
  }
  /* A shadow catcher sends the path through all of its branches once more. */
  path->branched.next = path->branched.count = 0;
  return false;
}

KS_INLINE void branched_on_approach(const KernelGlobals *kg, Path *path, Approach *approach)
{
  approach->is_a_return = path->vertex == 0 && path->branched.next > 0;
}

/* Plans the next branch from the fork. The lobes' selection weights become their counts, which weights the branches. */
KS_INLINE void branched_on_vertex(const KernelGlobals *kg, Path *path, const ShadingPoint *at, Bsdf *bsdf, VertexPlan *plan)
{
  if (path->vertex > 0) {
    return;
  }
  const uint branch = path->branched.next++, per_light = OPTION(light_samples);
  const uint light_branches = plan->samples_light ? per_light * (OPTION(sample_all_lights) ? light_count(kg) : 1) : 0;
  plan->samples_light = branch < light_branches;
  plan->light_sampler = branch_sampler(path->fork.sampler, ~(branch / per_light), branch % per_light, per_light);
  plan->light = OPTION(sample_all_lights) ? branch / per_light : NONE;
  plan->light_samples = (float)per_light;

  uint lobe_branches = 0;
#define COUNT_BRANCHES(name, LOBE, KIND, needed) \
  if (needed && bsdf->selection_weights[LOBE] > 0.0f) { \
    const uint count = branches_of_a_lobe(kg, KIND); \
    bsdf->selection_weights[LOBE] = (float)count; \
    if (branch - lobe_branches < count) { \
      plan->lobe = LOBE; \
      path->sampler = branch_sampler(path->fork.sampler, LOBE, branch - lobe_branches, count); \
    } \
    lobe_branches += count; \
  }
  LOBES(COUNT_BRANCHES)

  path->branched.count = max(light_branches, lobe_branches);
  plan->scatters = branch < lobe_branches;
  if (!plan->scatters) {
    DEBUG_END("this branch only samples a light");
  }
}

KS_INLINE bool branched_on_light_sample(const KernelGlobals *kg, const VertexPlan *plan, const Receiver *receiver, const float2 u,
                                        LightSample *light)
{
  if (plan->light != NONE) {
    *light = light_sample_one(kg, plan->light, receiver, u);
  }
  return plan->light != NONE;
}

/* A ray from the fork competes with a light sample that was sure to choose the light that it meets. */
KS_INLINE bool branched_on_light_density(const KernelGlobals *kg, const Path *path, const uint emitter, float *density)
{
  const bool sampled_each_light = OPTION(sample_all_lights) && path->vertex == 1 && path->branched.count > 0;
  if (sampled_each_light && emitter != NONE) {
    *density *= emitter_probability_in_light(kg, emitter);
  }
  return sampled_each_light;
}

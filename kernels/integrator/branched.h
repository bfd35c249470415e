/* Branched path tracing. Experimental.
 *
 * The first surface that a camera ray meets is saved as a fork. Each visit to it takes one light sample and
 * follows one lobe as a plain path, whose end brings the path back for the next visit. */
#pragma once

#include "integrator/visit.h"
#include "light/each.h"

/* Branch j of sample s is point s * count + j of its own pattern, so branches are stratified across samples too. */
KS_INLINE Sampler branch_sampler(const Sampler camera, const uint pattern, const uint branch, const uint count)
{
  const Sampler sampler = {hash_pair(~camera.seed, pattern), camera.index * count + branch};
  return sampler;
}

/* Plans the next visit to the fork. The lobes' efforts become their counts, which weights the branches. */
KS_INLINE Visit branched_visit(const KernelGlobals *kg, Path *path, Bsdf *bsdf)
{
  Visit visit = plain_visit(kg, path, bsdf);
  const uint per_light = OPTION(light_samples);
  const uint light_visits = visit.samples_light ? per_light * (OPTION(sample_all_lights) ? light_count(kg) : 1) : 0;
  bsdf->effort = make_float4(bsdf->effort.x > 0.0f ? (float)OPTION(diffuse_samples) : 0.0f,
                             bsdf->effort.y > 0.0f ? (float)OPTION(glossy_samples) : 0.0f,
                             bsdf->effort.z > 0.0f ? (float)OPTION(transmission_samples) : 0.0f,
                             bsdf->effort.w > 0.0f ? (float)OPTION(subsurface_samples) : 0.0f);

  Fork *fork = &path->fork;
  fork->branches = max(light_visits, (uint)sum_of_four(bsdf->effort));
  uint branch = fork->branch++;

  visit.samples_light = branch < light_visits;
  visit.light_sampler = branch_sampler(fork->sampler, 4 + branch / per_light, branch % per_light, per_light);
  visit.light = OPTION(sample_all_lights) ? branch / per_light : NONE;
  visit.light_samples = (float)per_light;

  visit.scatters = false;
  for (uint lobe = 0; lobe < 4 && !visit.scatters; lobe++) {
    const uint count = (uint)one_of_four(bsdf->effort, lobe);
    if (branch < count) {
      visit.scatters = true;
      visit.lobe = lobe;
      path->sampler = branch_sampler(fork->sampler, lobe, branch, count);
    }
    branch -= count;
  }
  return visit;
}

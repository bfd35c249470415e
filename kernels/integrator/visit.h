/* What one visit to a surface does. A plain path visits each vertex once; a branched one returns to its first. */
#pragma once

#include "closure/bsdf.h"
#include "integrator/state.h"

typedef struct {
  bool samples_light;
  Sampler light_sampler;
  uint light;          /* The one to sample, or NONE to choose by importance. */
  float light_samples; /* How many the vertex takes of it, over all visits. */

  bool scatters;
  uint lobe; /* The one to follow, or NONE to choose by effort. */
} Visit;

KS_INLINE Visit plain_visit(const KernelGlobals *kg, const Path *path, const Bsdf *bsdf)
{
  const Visit visit = {OPTION(light_sampling) && bsdf_takes_light(bsdf), path->sampler, NONE, 1.0f, true, NONE};
  return visit;
}

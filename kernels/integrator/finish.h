/* The last stage: hands a finished sample to the film. */
#pragma once

#include "film/film.h"
#include "integrator/fork.h"
#include "playground.h"

/* A path has ended, and its last shadow ray has landed. It may yet start again from its fork. */
HOOK(void, path_end, (const KernelGlobals *kg, Path *path))

/* The sample is complete in `path->radiance`. `path->work` is its place in the buffers that have an element for each sample. */
HOOK(void, sample_end, (const KernelGlobals *kg, Path *path))

KS_INLINE void stage_finish(const KernelGlobals *kg, Path *path, Shadow *shadow)
{
  RUN_HOOKS(path_end, (kg, path))
  if (may_fork(kg) && return_to_fork(kg, path)) {
    return;
  }
  RUN_HOOKS(sample_end, (kg, path))
  if (SCENE_HAS(ALPHA)) {
    float4 see_through = opaque_sample();
    if (path->sees == SEES_BACKGROUND) {
      see_through = background_sample(luminance(path->throughput));
    }
    else if (SCENE_HAS(CATCHERS) && path->sees == SEES_UNSHADOWED_CATCHER) {
      see_through = catcher_sample(path->shadowed, luminance(path->radiance));
      path->radiance = splat(0.0f);
    }
    kg->sample_alpha[path->work] = see_through;
  }
  const SampleAddress address = sample_address(kg, path->work);
  const float3 radiance = playground(kg, path->radiance, address.x, address.y, address.sample + OPTION(first_sample));
  DEBUG_PROBE("from_playground", radiance);
  record_radiance(kg, path->work, radiance);
  path->stage = STAGE_CAMERA;
}

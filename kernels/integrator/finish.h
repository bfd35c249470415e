/* The last stage: hands a finished sample to the film. */
#pragma once

#include "film/film.h"
#include "integrator/state.h"
#include "playground.h"
#if KS_EXPERIMENTAL
#  include "integrator/branched.h"
#endif

KS_INLINE void stage_finish(const KernelGlobals *kg, Path *path)
{
#if KS_EXPERIMENTAL
  if (OPTION(integrator) == INTEGRATOR_BRANCHED && return_to_fork(path)) {
    return;
  }
#endif
  const SampleAddress address = sample_address(kg, path->work);
  record_radiance(kg, path->work, playground(kg, path->radiance, address.x, address.y, address.sample));
  path->stage = STAGE_CAMERA;
}

/* The background stage: ends a path whose ray has left the scene. */
#pragma once

#include "film/records.h"
#include "integrator/emission.h"

KS_INLINE void stage_background(const KernelGlobals *kg, Path *path)
{
  if (SCENE_HAS(ALPHA) && path->vertex == 0) {
    path->sees = SEES_BACKGROUND;
  }
  else if (SCENE_HAS(ENVIRONMENT)) {
    const Arrival sky = environment_evaluate(kg, path->ray.direction);
    add_found_light(kg, path, sky.radiance, NONE, sky.pdf);
  }
  if (path->vertex == 0) {
    record_guides(kg, path->work, path->sampler.index, splat(0.0f), splat(0.0f));
  }
  path->stage = STAGE_FINISH;
  DEBUG_END("it left the scene");
}

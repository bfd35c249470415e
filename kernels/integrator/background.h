/* The background stage: ends a path whose ray has left the scene. */
#pragma once

#include "film/records.h"
#include "integrator/emission.h"

KS_INLINE void stage_background(const KernelGlobals *kg, Path *path, Shadow *shadow)
{
  if (SCENE_HAS(ALPHA) && path->vertex == 0) {
    path->sees = SEES_BACKGROUND;
  }
  else if (SCENE_HAS(ENVIRONMENT)) {
    const Arrival sky = environment_evaluate(kg, path->ray.direction);
    const float density = competes_with_a_light_sample(path) ? found_light_density(kg, path, NONE, environment_light_density(&sky)) : 0.0f;
    add_found_light(kg, path, sky.radiance, density);
  }
  if (path->vertex == 0) {
    record_guides(kg, path->work, path->sampler.index, splat(0.0f), splat(0.0f));
  }
  path->stage = STAGE_FINISH;
  DEBUG_END("it left the scene");
}

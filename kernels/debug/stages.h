/* What a debug build does around each stage: it tells the tools which sample this is, and lists the path's state. */
#pragma once

#include "film/film.h"
#include "integrator/state.h"

#ifndef KS_DEBUG
#  define debug_before_stage(kg, stage, path)
#  define debug_after_stage(kg, stage, path)
#else

KS_INLINE void debug_before_stage(const KernelGlobals *kg, const uint stage, const Path *path)
{
  const SampleAddress address = sample_address(kg, path->work);
  Watch *watch = debug_watch(kg);
  watch->stage = stage;
  watch->pixel = address.y * kg->params.width + address.x;
  watch->sample = address.sample;
  watch->radiance_before = path->radiance;
  /* Between stages the paint waits in the sample's record, since the split kernel changes threads. */
  const bool has_paint = kg->params.painted_site != NONE && stage != STAGE_CAMERA;
  watch->paint = has_paint ? kg->sample_radiance[path->work] : make_float4(0.0f, 0.0f, 0.0f, 0.0f);
  debug_record(kg, NONE, debug_value(0));
}

KS_INLINE void debug_list_state(const KernelGlobals *kg, const uint stage, const Path *path)
{
  if (stage == STAGE_INTERSECT || stage == STAGE_FINISH) {
    return;
  }
  if (stage == STAGE_CAMERA || is_a_stepping_stage(kg, stage)) {
    DEBUG_PROBE("position", path->ray.origin);
  }
  else {
    DEBUG_PROBE("contribution", path->radiance - debug_watch(kg)->radiance_before);
  }
  if (stage != STAGE_SHADOW) {
    DEBUG_PROBE("throughput", path->throughput);
    if (path->stage == STAGE_INTERSECT || is_a_stepping_stage(kg, path->stage)) {
      DEBUG_PROBE("direction", path->ray.direction);
    }
  }
}

KS_INLINE void debug_after_stage(const KernelGlobals *kg, const uint stage, const Path *path)
{
  const bool is_finished = stage == STAGE_FINISH && path->stage == STAGE_CAMERA;
  debug_list_state(kg, stage, path);
  if (is_finished) {
    DEBUG_PROBE("radiance", xyz(kg->sample_radiance[path->work]));
  }

  Watch *watch = debug_watch(kg);
  if (kg->params.painted_site != NONE) {
    kg->sample_radiance[path->work] = watch->paint * (is_finished ? 1.0f / fmax(watch->paint.w, 1.0f) : 1.0f);
    if (SCENE_HAS(ALPHA)) {
      kg->sample_alpha[path->work] = opaque_sample();
    }
  }
  watch->stage = watch->pixel = watch->sample = NONE;
}
#endif

/* Every stage of a path. pipeline.toml lists the core's and a feature.toml its own, and STAGES(X) writes X out for each.
 * The schedulers in schedule/ run them through the functions here, and differ only in their order.
 *
 * A stage is one function, stage_NAME. One that traces a ray is two: stage_NAME_query says what the ray looks for,
 * and stage_NAME_land takes what it has found. Each stage sets `path->stage` to the one that comes next.
 * Any that takes a light sample fills in `shadow`, and the shadow stage then comes first. */
#pragma once

#include "debug/stages.h"
#include "integrator/background.h"
#include "integrator/camera.h"
#include "integrator/finish.h"
#include "integrator/intersect.h"
#include "integrator/shadow.h"
#include "integrator/surface.h"
#include "integrator/volume.h"

/* Code for just one kind of stage. */
#define IF_RAY_IS_RAY(code) code
#define IF_RAY_IS_SHADE(code)
#define IF_SHADE_IS_RAY(code)
#define IF_SHADE_IS_SHADE(code) code
#define IF_RAY(KIND, code) IF_RAY_IS_##KIND(code)
#define IF_SHADE(KIND, code) IF_SHADE_IS_##KIND(code)

#define DECLARE_STAGE(name, STAGE, KIND, needed, lanes) \
  IF_SHADE(KIND, KS_INLINE void stage_##name(const KernelGlobals *kg, Path *path, Shadow *shadow);) \
  IF_RAY(KIND, KS_INLINE Query stage_##name##_query(const KernelGlobals *kg, const Path *path, const Shadow *shadow);) \
  IF_RAY(KIND, KS_INLINE void stage_##name##_land(const KernelGlobals *kg, Path *path, Shadow *shadow, const Hit hit);)
STAGES(DECLARE_STAGE)

/* These two are for a stage that traces a ray. It is the intersect stage unless it is another. */
KS_INLINE Query stage_query(const KernelGlobals *kg, const uint stage, const Path *path, const Shadow *shadow)
{
#define QUERY(name, STAGE, KIND, needed, lanes) \
  IF_RAY(KIND, if (STAGE != STAGE_INTERSECT && needed && stage == STAGE) return stage_##name##_query(kg, path, shadow);)
  STAGES(QUERY)
  return stage_intersect_query(kg, path, shadow);
}

KS_INLINE void stage_land(const KernelGlobals *kg, const uint stage, Path *path, Shadow *shadow, const Hit hit)
{
#define LAND(name, STAGE, KIND, needed, lanes) \
  IF_RAY(KIND, if (STAGE != STAGE_INTERSECT && needed && stage == STAGE) stage_##name##_land(kg, path, shadow, hit); else)
  STAGES(LAND) stage_intersect_land(kg, path, shadow, hit);
}

/* Whether a scheduler that traces many rays together leaves this stage to run_stage. */
KS_INLINE bool is_run_alone(const KernelGlobals *kg, const uint stage)
{
#define OR_SHADES(name, STAGE, KIND, needed, lanes) IF_SHADE(KIND, || (needed && stage == STAGE))
  return (stage == STAGE_SHADOW && shadows_cross_surfaces(kg)) STAGES(OR_SHADES);
}

/* A path's shadow ray comes before anything else that it needs. */
KS_INLINE bool is_ready_for(const uint stage, const Path *path, const Shadow *shadow)
{
  return stage == STAGE_SHADOW ? shadow->is_waiting != 0 : (path->stage == stage) & !shadow->is_waiting;
}

/* Runs a whole stage. `stage` is a constant at each call. */
KS_INLINE void run_stage(const KernelGlobals *kg, const uint stage, Path *path, Shadow *shadow)
{
  debug_before_stage(kg, stage, path);
#define RUN(name, STAGE, KIND, needed, lanes) IF_SHADE(KIND, if (stage == STAGE) stage_##name(kg, path, shadow); else)
  STAGES(RUN) if (stage == STAGE_SHADOW && shadows_cross_surfaces(kg)) {
    shadow_cross_surfaces(kg, path, shadow);
  }
  else {
    const Ray ray = stage == STAGE_SHADOW ? shadow->ray : path->ray;
    stage_land(kg, stage, path, shadow, intersect(kg, stage_query(kg, stage, path, shadow), ray));
  }
  debug_after_stage(kg, stage, path);
}

/* The megakernel's rays: those of every stage that traces one, in one loop.
 *
 * Rays differ widely in length. So a lane goes on to its next ray without waiting for the others, and once few
 * lanes have rays left, those stay in flight while the rest shade. */
#pragma once

#include "integrator/stages.h"
#include "parallel/lanes.h"
#include "parallel/work.h"

enum { NO_RAY, RAY_IN_FLIGHT, RAY_HAS_ENDED };

typedef struct {
  uint state;
  Traversal traversal;
} Tracer;

KS_INLINE bool needs_a_ray(const KernelGlobals *kg, const Path *path, const Shadow *shadow)
{
  return shadow->is_waiting || path->stage == STAGE_INTERSECT || is_a_stepping_stage(kg, path->stage);
}

/* A stage may ask that its rays land only once several lanes are ready to do so together. */
KS_INLINE bool is_time_to_land(const KernelGlobals *kg, const uint stage, bool has_ended)
{
#define WAIT_FOR_OTHERS(name, STAGE, KIND, needed, lanes) \
  if (needed && lanes > 0) { \
    const bool are_enough = enough_lanes_want(has_ended && stage == STAGE, lanes); \
    has_ended = has_ended && (stage != STAGE || are_enough); \
  }
  STAGES(WAIT_FOR_OTHERS)
  return has_ended;
}

/* Every ray's hit goes to `path->hit`, which saves registers. A path has no more use for it when it needs a ray. */
KS_INLINE void trace_rays(const KernelGlobals *kg, Tracer *tracer, uint2 *stack, Path *path, Shadow *shadow)
{
  do {
    if (needs_a_ray(kg, path, shadow)) {
      const uint stage = shadow->is_waiting ? STAGE_SHADOW : is_a_stepping_stage(kg, path->stage) ? path->stage : STAGE_INTERSECT;
      const Ray ray = shadow->is_waiting ? shadow->ray : path->ray;
      if (tracer->state == NO_RAY) {
        debug_before_stage(kg, stage, path);
        traversal_start(kg, stage_query(kg, stage, path, shadow), &ray, &tracer->traversal, stack, &path->hit);
        tracer->state = RAY_IN_FLIGHT;
      }
      const Query query = stage_query(kg, stage, path, shadow);
      if (tracer->state == RAY_IN_FLIGHT) {
        /* A thread that runs by itself has nobody to keep in step with. */
        do {
          tracer->state = traversal_step(kg, query, &ray, &tracer->traversal, stack, &path->hit) ? RAY_IN_FLIGHT : RAY_HAS_ENDED;
        } while (!KS_LOCKSTEP && tracer->state == RAY_IN_FLIGHT);
      }
      if (is_time_to_land(kg, stage, tracer->state == RAY_HAS_ENDED)) {
        stage_land(kg, stage, path, shadow, path->hit);
        debug_after_stage(kg, stage, path);
        tracer->state = NO_RAY;
      }
    }
  } while (lanes_that_want(needs_a_ray(kg, path, shadow)) >= OPTION(tracing_lanes));
}

/* The megakernel's rays: those of the intersect, shadow and subsurface stages, in one loop.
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

KS_INLINE bool is_walking(const KernelGlobals *kg, const uint stage) { return has_subsurface(kg) && stage == STAGE_SUBSURFACE; }

KS_INLINE bool needs_a_ray(const KernelGlobals *kg, const Path *path, const Shadow *shadow)
{
  return shadow->is_waiting || path->stage == STAGE_INTERSECT || is_walking(kg, path->stage);
}

KS_INLINE Query ray_query(const KernelGlobals *kg, const uint stage, const Path *path, const Shadow *shadow)
{
#if KS_EXPERIMENTAL
  if (is_walking(kg, stage)) {
    return walk_query(path);
  }
#endif
  return stage == STAGE_SHADOW ? query_any(shadow->distance) : path_query(kg, path);
}

/* A step of a walk takes long to end, and the next to start. So the lanes do that together. */
KS_INLINE bool is_time_to_land(const KernelGlobals *kg, const uint stage, const bool has_ended)
{
  if (!has_subsurface(kg)) {
    return has_ended;
  }
  const bool walks_go_on = enough_lanes_want(has_ended && stage == STAGE_SUBSURFACE, OPTION(walking_lanes));
  return has_ended && (stage != STAGE_SUBSURFACE || walks_go_on);
}

KS_INLINE void ray_land(const KernelGlobals *kg, const uint stage, Path *path, Shadow *shadow)
{
  if (stage == STAGE_SHADOW) {
    shadow_land(kg, path, shadow, plain_transmittance(kg, shadow, path->hit));
  }
#if KS_EXPERIMENTAL
  else if (is_walking(kg, stage)) {
    walk_land(kg, path);
  }
#endif
  else {
    intersect_land(kg, path);
  }
}

/* Every ray's hit goes to `path->hit`, which saves registers. A path has no more use for it when it needs a ray. */
KS_INLINE void trace_rays(const KernelGlobals *kg, Tracer *tracer, uint2 *stack, Path *path, Shadow *shadow)
{
  do {
    if (needs_a_ray(kg, path, shadow)) {
      const uint stage = shadow->is_waiting ? STAGE_SHADOW : is_walking(kg, path->stage) ? STAGE_SUBSURFACE : STAGE_INTERSECT;
      const Ray ray = shadow->is_waiting ? shadow->ray : path->ray;
      if (tracer->state == NO_RAY) {
        debug_before_stage(kg, stage, path);
        traversal_start(kg, ray_query(kg, stage, path, shadow), &ray, &tracer->traversal, stack, &path->hit);
        tracer->state = RAY_IN_FLIGHT;
      }
      const Query query = ray_query(kg, stage, path, shadow);
      if (tracer->state == RAY_IN_FLIGHT) {
        /* A thread that runs by itself has nobody to keep in step with. */
        do {
          tracer->state = traversal_step(kg, query, &ray, &tracer->traversal, stack, &path->hit) ? RAY_IN_FLIGHT : RAY_HAS_ENDED;
        } while (!KS_LOCKSTEP && tracer->state == RAY_IN_FLIGHT);
      }
      if (is_time_to_land(kg, stage, tracer->state == RAY_HAS_ENDED)) {
        ray_land(kg, stage, path, shadow);
        debug_after_stage(kg, stage, path);
        tracer->state = NO_RAY;
      }
    }
  } while (lanes_that_want(needs_a_ray(kg, path, shadow)) >= OPTION(tracing_lanes));
}

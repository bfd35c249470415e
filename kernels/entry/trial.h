/* The trial that a driver must pass before it renders. It is one small kernel, so that it compiles in a moment. */
#pragma once

#include "geometry/triangle.h"
#include "parallel/count.h"
#include "sample/sobol.h"
#include "sample/warp.h"

/* The light that one sample finds on a white floor, a unit below the middle of a lamp of radiance 1 that is two units square. */
KS_INLINE float trial_radiance(const uint sample)
{
  const Triangle halves[2] = {{{-1.0f, -1.0f, 1.0f}, 0, {1.0f, -1.0f, 1.0f}, 0, {1.0f, 1.0f, 1.0f}, 0},
                              {{-1.0f, -1.0f, 1.0f}, 1, {1.0f, 1.0f, 1.0f}, 0, {-1.0f, 1.0f, 1.0f}, 0}};
  TreeRay ray;
  tree_ray_set(&ray, splat(0.0f), sample_cosine_hemisphere(sobol_point(sample, hash_uint(1))));
  float distance = FAR_AWAY;
  float2 barycentric;
  return triangle_intersect(triangle_from_ray(halves, &ray), &distance, &barycentric) ||
         triangle_intersect(triangle_from_ray(halves + 1, &ray), &distance, &barycentric);
}

/* Each of `items` threads takes one sample. Those that find the lamp are counted, and compacted into the queue. */
KS_KERNEL(trial)
{
  const bool is_an_item = thread->index < kg->params.items;
  const float radiance = is_an_item ? trial_radiance(thread->index) : 0.0f;
  if (is_an_item) {
    ((KS_GLOBAL float *)kg->output)[thread->index] = radiance;
  }
  count_threads(kg, thread, &kg->counters->active_pixels, is_an_item);
  const uint place = reserve_place(kg, thread, &kg->counters->queued, radiance > 0.0f);
  if (radiance > 0.0f && place < kg->params.items) {
    kg->path_queue[place] = thread->index;
  }
}

/* The traversal of bvh/traverse.h, for a CPU core with many rays at once.
 *
 * One ray's steps each wait for the last, and end in a branch that cannot be predicted. So the rays take turns,
 * a node and its triangles at a time, in short loops with no such branch. Their work and their cache misses overlap. */
#pragma once

#include "bvh/stream_tests.h"

typedef struct {
  StreamRay rays[STREAM_RAYS];
  uint count;
} Stream;

/* Any query but QUERY_ALL. `in_world` must stay where it is until it has been traced. */
KS_INLINE void stream_add(const KernelGlobals *kg, Stream *stream, const Query query, const Ray *in_world)
{
  StreamRay *ray = stream->rays + stream->count++;
  ray->in_world = in_world;
  /* Field by field: a copy of the whole would wait for each to be stored first. */
  ray->query.kind = query.kind;
  ray->query.opacity_seed = query.opacity_seed;
  ray->query.object = query.object;
  traversal_start(kg, query, in_world, &ray->at, ray->stack, &ray->hit);
  push_if(&ray->at, ray->stack, ray->at.children, true);
}

/* Between turns, all of a ray's work is on its stack. */
KS_INLINE void stream_start_turn(const KernelGlobals *kg, StreamRay *ray)
{
  Traversal *at = &ray->at;
  pop_work(kg, ray->in_world, at, ray->stack);
  if (SCENE_HAS(INSTANCES) && !(at->children.y & INNER_CHILDREN)) {
    enter_instance(kg, ray->in_world, at, ray->stack, kg->triangles[at->primitives.x + take_highest_bit(&at->primitives)].face);
  }
  ray->node = take_next_node(kg, at, ray->stack);
  prefetch(ray->node);
}

/* Returns whether the ray needs another. */
KS_INLINE bool stream_end_turn(const KernelGlobals *kg, StreamRay *ray)
{
  push_if(&ray->at, ray->stack, ray->at.children, ray->at.children.y & INNER_CHILDREN);
  if (SCENE_HAS(INSTANCES)) {
    push_if(&ray->at, ray->stack, ray->at.primitives, ray->at.primitives.y);
  }
  return ray->at.stack_size > 0;
}

/* Traces every ray to its end. */
KS_INLINE void stream_trace(const KernelGlobals *kg, Stream *stream)
{
  uint live[STREAM_RAYS], count = stream->count;
  for (uint i = 0; i < count; i++) {
    live[i] = i;
  }
  Tests tests;
  while (count > 0) {
    for (uint i = 0; i < count; i++) {
      stream_start_turn(kg, stream->rays + live[i]);
    }
    tests.count = 0;
    for (uint i = 0; i < count; i++) {
      StreamRay *ray = stream->rays + live[i];
      visit_node(kg, &ray->at, ray->node, ray->hit.distance);
      tests_add(&tests, live[i], &ray->at);
    }
    tests_run(kg, stream->rays, &tests);

    uint left = 0;
    for (uint i = 0; i < count; i++) {
      const uint index = live[left] = live[i];
      left += stream_end_turn(kg, stream->rays + index);
    }
    count = left;
  }
}

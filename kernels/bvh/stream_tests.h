/* The triangle tests of one turn of bvh/stream.h. They are gathered, and the compiler runs many in one instruction. */
#pragma once

#include "bvh/traverse.h"

/* A path can have a shadow ray and its next ray under way together. */
#define STREAM_RAYS (2 * OPTION(core_paths))
#define MOST_PRIMITIVES_OF_A_NODE 24
#define TESTS_AT_ONCE 16
#define MOST_TESTS (STREAM_RAYS * MOST_PRIMITIVES_OF_A_NODE + TESTS_AT_ONCE)

typedef struct {
  Traversal at;
  Hit hit;
  const Node *node;
  const Ray *in_world;
  Query query;
  uint2 stack[BVH_STACK_SIZE + 1];
} StreamRay;

typedef struct {
  uint ray[MOST_TESTS], primitive[MOST_TESTS];
  float distance[MOST_TESTS], u[MOST_TESTS], v[MOST_TESTS];
  uint count;
} Tests;

/* Takes over the ray's primitives. It writes four at a time, needed or not, so that the loop nearly always runs once. */
KS_INLINE void tests_add(Tests *tests, const uint ray, Traversal *at)
{
  uint left = at->primitives.y, place = tests->count;
  tests->count += popcount(left);
  at->primitives.y = 0;
  do {
    KS_UNROLL
    for (int i = 0; i < 4; i++, place++, left &= left - 1) {
      tests->ray[place] = ray;
      tests->primitive[place] = at->primitives.x + __builtin_ctz(left | 1u << MOST_PRIMITIVES_OF_A_NODE);
    }
  } while (left);
}

/* Three floats and whatever follows them, which one instruction moves. */
typedef float Row __attribute__((vector_size(16), aligned(4)));

KS_INLINE void tests_run_some(const KernelGlobals *kg, const StreamRay *rays, Tests *tests, const uint first)
{
  /* This is triangle_from_ray, a row at a time. */
  struct { float4 a, b, c, direction; } gathered[TESTS_AT_ONCE];
  for (uint i = 0; i < TESTS_AT_ONCE; i++) {
    const Row *corners = (const Row *)(kg->triangles + tests->primitive[first + i]);
    const TreeRay *ray = &rays[tests->ray[first + i]].at.ray;
    Row *rows = (Row *)(gathered + i);
    KS_UNROLL
    for (int corner = 0; corner < 3; corner++) {
      rows[corner] = corners[corner] - *(const Row *)&ray->origin;
    }
    rows[3] = *(const Row *)&ray->direction;
  }
  for (long i = 0; i < TESTS_AT_ONCE; i++) {
    const TriangleFromRay seen = {xyz(gathered[i].a), xyz(gathered[i].b), xyz(gathered[i].c), xyz(gathered[i].direction)};
    float distance = FAR_AWAY;
    float2 barycentric = make_float2(0.0f, 0.0f);
    primitive_intersect(kg, kg->triangles + tests->primitive[first + i], &rays[tests->ray[first + i]].at.ray, seen, &distance, &barycentric);
    tests->distance[first + i] = distance;
    tests->u[first + i] = barycentric.x;
    tests->v[first + i] = barycentric.y;
  }
}

/* Tells each ray what it has met. An instance goes back among its primitives, to be entered in the next turn. */
KS_INLINE void tests_run(const KernelGlobals *kg, StreamRay *rays, Tests *tests)
{
  for (uint i = tests->count; i < tests->count + TESTS_AT_ONCE; i++) {
    tests->ray[i] = tests->primitive[i] = 0;
  }
  for (uint first = 0; first < tests->count; first += TESTS_AT_ONCE) {
    tests_run_some(kg, rays, tests, first);
  }

  uint passed[MOST_TESTS], count = 0;
  for (uint i = 0; i < tests->count; i++) {
    passed[count] = i;
    count += (tests->distance[i] < FAR_AWAY) | is_instance(kg, kg->triangles + tests->primitive[i]);
  }
  for (uint i = 0; i < count; i++) {
    const uint test = passed[i], index = tests->primitive[test];
    StreamRay *ray = rays + tests->ray[test];
    const Hit met = {tests->distance[test], make_float2(tests->u[test], tests->v[test]), index, ray->at.instance, NONE};
    if (is_instance(kg, kg->triangles + index)) {
      ray->at.primitives.y |= (ray->query.kind != QUERY_ONE_OBJECT) << (index - ray->at.primitives.x);
    }
    else if (met.distance < ray->hit.distance) {
      meet_triangle(kg, ray->query, ray->in_world, &ray->at, kg->triangles + index, &met, &ray->hit);
    }
  }
}

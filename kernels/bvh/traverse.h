/* The one traversal, a step at a time, so that a ray can be left in flight. bvh/query.h has its variants.
 *
 * The world's tree holds triangles and instances side by side. An instance leads to its mesh's own tree.
 * The ground and the lights that a preset adds have a small tree beside it, so that they can move at once. */
#pragma once

#include "bvh/coincidence.h"
#include "bvh/node.h"
#include "bvh/query.h"
#include "geometry/primitive.h"
#include "parallel/lanes.h"
#include "scene/instance.h"
#include "tuning.h"

/* Work that is left at one node is a uint2. Inner children: x is the first child, and y has the hit mask's
 * top byte above the node's inner mask. Primitives: x is the first, and y has the hit mask's low 24 bits. */
#define INNER_CHILDREN 0xff000000u

KS_INLINE uint2 work_at_root(const uint root) { return make_uint2(root, 0x80000000u); }

KS_INLINE uint take_highest_bit(uint2 *work)
{
  const uint bit = 31 - clz(work->y);
  work->y ^= 1u << bit;
  return bit;
}

KS_INLINE uint take_nearest_child(uint2 *children, const uint octant)
{
  const uint slot = (take_highest_bit(children) - 24) ^ octant;
  return children->x + popcount(children->y & ((1u << slot) - 1));
}

/* A ray on its way through the tree. Its stack is kept apart, so that all this can stay in registers. */
typedef struct {
  TreeRay ray;
  uint2 children, primitives;
  int stack_size;
  int stack_size_in_world; /* Popping below this leaves the instance. */
  uint instance;
} Traversal;

/* `instance` is NONE for the world. */
KS_INLINE void move_ray_into(const KernelGlobals *kg, const Ray *world_ray, Traversal *at, const uint instance)
{
  at->instance = instance;
  if (instance == NONE) {
    tree_ray_set(&at->ray, world_ray->origin, world_ray->direction);
    return;
  }
  const Transform from_world = instance_from_world(kg, instance, world_ray->time);
  tree_ray_set(&at->ray, transform_point(from_world, world_ray->origin), transform_direction(from_world, world_ray->direction));
}

/* A core would rather store in vain than guess wrongly whether to. */
KS_INLINE void push_if(Traversal *at, uint2 *stack, const uint2 work, const bool is_wanted)
{
  if (is_wanted || !KS_LOCKSTEP) {
    stack[at->stack_size] = work;
    at->stack_size += is_wanted;
  }
}

/* `hit` will be the nearest within the query's distance, or else have no triangle. */
KS_INLINE void traversal_start(const KernelGlobals *kg, const Query query, const Ray *world_ray, Traversal *at, uint2 *stack, Hit *hit)
{
  const Hit none = {query.distance, make_float2(0.0f, 0.0f), NONE, NONE, NONE};
  *hit = none;

  const uint instance = SCENE_HAS(INSTANCES) ? query.instance : NONE;
  move_ray_into(kg, world_ray, at, instance);
  at->children = work_at_root(instance == NONE ? 0 : kg->instances[instance].root);
  at->primitives = make_uint2(0, 0);
  at->stack_size = 0;
  at->stack_size_in_world = -1;
  if (SCENE_HAS(ADDITIONS)) {
    push_if(at, stack, work_at_root(kg->params.added_root), instance == NONE);
  }
}

KS_INLINE void pop_work(const KernelGlobals *kg, const Ray *world_ray, Traversal *at, uint2 *stack)
{
  if (SCENE_HAS(INSTANCES) && at->stack_size == at->stack_size_in_world) {
    at->stack_size_in_world = -1;
    move_ray_into(kg, world_ray, at, NONE);
  }
  at->children = stack[--at->stack_size];
  if (SCENE_HAS(INSTANCES) && !(at->children.y & INNER_CHILDREN)) {
    /* These had to wait for an instance. */
    at->primitives = at->children;
  }
}

KS_INLINE KS_GLOBAL const Node *take_next_node(const KernelGlobals *kg, Traversal *at, uint2 *stack)
{
  KS_GLOBAL const Node *stored = (KS_GLOBAL const Node *)kg->nodes + take_nearest_child(&at->children, at->ray.octant);
  push_if(at, stack, at->children, at->children.y & INNER_CHILDREN);
  return stored;
}

KS_INLINE void visit_node(const KernelGlobals *kg, Traversal *at, KS_GLOBAL const Node *stored, const float distance)
{
  DEBUG_COUNT("BVH steps", 1);
  count_active_lanes(kg);
  LOAD_NODE(node, stored);
  const uint mask = node_hit_mask(node, &at->ray, distance);
  at->children = make_uint2(node->first_child, (mask & INNER_CHILDREN) | (node->exponents_and_inner_mask >> 24));
  at->primitives = make_uint2(node->first_primitive, mask & ~INNER_CHILDREN);
}

KS_INLINE bool is_instance(const KernelGlobals *kg, const Triangle *primitive)
{
  return SCENE_HAS(INSTANCES) && primitive->kind == PRIMITIVE_INSTANCE;
}

KS_INLINE void enter_instance(const KernelGlobals *kg, const Ray *world_ray, Traversal *at, uint2 *stack, const uint instance)
{
  push_if(at, stack, at->children, at->children.y & INNER_CHILDREN);
  push_if(at, stack, at->primitives, at->primitives.y);
  at->stack_size_in_world = at->stack_size;
  move_ray_into(kg, world_ray, at, instance);
  at->children = work_at_root(kg->instances[instance].root);
  at->primitives.y = 0;
}

/* A query that minds ties keeps its hit's distance too long by the slack, so that it goes on to meet any twin. */
KS_INLINE void keep_hit(const KernelGlobals *kg, const Query query, const Ray *world_ray, const Triangle *triangle, Hit met, Hit *hit)
{
  if (SCENE_HAS(COINCIDENCE) && query.kind == QUERY_CLOSEST) {
    const float slack = coincidence_slack(world_ray, met.distance);
    met.distance += slack;
    if (met.distance + slack >= hit->distance && hit->triangle != NONE) {
      /* The tree holds a large face several times, which is no tie. */
      if (kg->triangles[hit->triangle].face != triangle->face || hit->instance != met.instance) {
        if (query.settles_ties) {
          *hit = settle_tie(kg, world_ray->direction, world_ray->time, *hit, met);
        }
        else {
          hit->twin = TWIN_UNSETTLED;
        }
      }
      return;
    }
  }
  *hit = met;
}

/* The ray has `met` a triangle that is nearer than its `hit` so far. */
KS_INLINE void meet_triangle(const KernelGlobals *kg, const Query query, const Ray *world_ray, Traversal *at,
                             const Triangle *triangle, const Hit *met, Hit *hit)
{
  if (query_stops_at(kg, query, world_ray, &at->ray, triangle, met)) {
    keep_hit(kg, query, world_ray, triangle, *met, hit);
    if (query.kind == QUERY_ANY || query.kind == QUERY_ALL) {
      at->children.y = at->primitives.y = at->stack_size = 0;
    }
  }
  else if (query.kind == QUERY_ALL) {
    hit->distance = fmin(hit->distance, crossings_reach(query.crossings));
  }
}

KS_INLINE void visit_primitive(const KernelGlobals *kg, const Query query, const Ray *world_ray, Traversal *at, uint2 *stack, Hit *hit)
{
  const uint index = at->primitives.x + take_highest_bit(&at->primitives);
  const Triangle triangle = SCENE_LOAD(kg->triangles + index);
  if (is_instance(kg, &triangle)) {
    if (query.kind != QUERY_ONE_OBJECT) {
      enter_instance(kg, world_ray, at, stack, triangle.face);
    }
    return;
  }

  Hit met = {hit->distance, make_float2(0.0f, 0.0f), index, at->instance, NONE};
  if (primitive_intersect(kg, &triangle, &at->ray, triangle_from_ray(&triangle, &at->ray), &met.distance, &met.barycentric)) {
    meet_triangle(kg, query, world_ray, at, &triangle, &met, hit);
  }
}

/* Tests at most one node and a few primitives. Returns whether anything is left. */
KS_INTERSECT bool traversal_step(const KernelGlobals *kg, const Query query, const Ray *world_ray, Traversal *at, uint2 *stack, Hit *hit)
{
  if (!at->primitives.y) {
    visit_node(kg, at, take_next_node(kg, at, stack), hit->distance);
  }
  if (enough_lanes_want(at->primitives.y != 0, OPTION(triangle_lanes))) {
    KS_NO_UNROLL
    for (int tested = 0; at->primitives.y && (!KS_LOCKSTEP || tested < OPTION(triangles_a_step)); tested++) {
      visit_primitive(kg, query, world_ray, at, stack, hit);
    }
  }
  if (at->primitives.y || (at->children.y & INNER_CHILDREN)) {
    return true;
  }
  if (at->stack_size == 0) {
    return false;
  }
  pop_work(kg, world_ray, at, stack);
  return true;
}

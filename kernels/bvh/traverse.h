/* The one traversal loop. bvh/intersect.h makes each intersection routine from it.
 *
 * The world's tree holds triangles and instances side by side. An instance leads to its mesh's own tree. */
#pragma once

#include "bvh/node.h"
#include "bvh/query.h"
#include "bvh/triangle.h"
#include "scene/instance.h"

/* Work that is left at one node is a uint2. Inner children: x is the first child, and y has the hit mask's
 * top byte above the node's inner mask. Primitives: x is the first, and y has the hit mask's low 24 bits. */
#define INNER_CHILDREN 0xff000000u

KS_INLINE uint2 work_at_root(const uint root) { return make_uint2(root, 0x80000000u); }

KS_INLINE uint take_highest_bit(uint *mask)
{
  const uint bit = 31 - clz(*mask);
  *mask ^= 1u << bit;
  return bit;
}

KS_INLINE uint take_nearest_child(uint2 *children, const uint octant)
{
  uint mask = children->y;
  const uint slot = (take_highest_bit(&mask) - 24) ^ octant;
  children->y = mask;
  return children->x + popcount(mask & ((1u << slot) - 1));
}

KS_INLINE TreeRay ray_in_instance(const KernelGlobals *kg, const Ray *ray, const uint instance)
{
  const Transform object_from_world = instance_from_world(kg, instance, ray->time);
  return tree_ray(transform_point(object_from_world, ray->origin), transform_direction(object_from_world, ray->direction));
}

/* Looks for a hit nearer than `hit->distance`. Leaves `hit` alone if there is none. */
KS_INLINE bool bvh_traverse(const KernelGlobals *kg, const Query query, const Ray *world_ray, Hit *hit)
{
  uint2 stack[BVH_STACK_SIZE];
  int stack_size = 0;
  int stack_size_in_world = -1; /* Popping below this leaves the instance. */
  bool found = false;

  uint instance = SCENE_HAS(INSTANCES) ? query.instance : NONE;
  TreeRay ray = instance == NONE ? tree_ray(world_ray->origin, world_ray->direction) : ray_in_instance(kg, world_ray, instance);
  uint2 children = work_at_root(instance == NONE ? 0 : kg->instances[instance].root);

  for (;;) {
    uint first_primitive, primitives;
    if (!SCENE_HAS(INSTANCES) || (children.y & INNER_CHILDREN)) {
      KS_GLOBAL const BvhNode *stored = kg->nodes + take_nearest_child(&children, ray.octant);
      if (children.y & INNER_CHILDREN) {
        stack[stack_size++] = children;
      }
      DEBUG_COUNT("BVH steps", 1);
#if KS_LOCKSTEP
      DEBUG_MEAN("Active lanes", (float)active_lanes() / 32.0f);
#endif
      const BvhNode node = SCENE_LOAD(stored);
      const uint mask = node_hit_mask(stored, &node, &ray, hit->distance);
      children = make_uint2(node.first_child, (mask & INNER_CHILDREN) | (node.exponents_and_inner_mask >> 24));
      first_primitive = node.first_primitive;
      primitives = mask & ~INNER_CHILDREN;
    }
    else {
      /* Primitives that had to wait for an instance. */
      first_primitive = children.x;
      primitives = children.y;
      children.y = 0;
    }

    while (primitives) {
      const uint index = first_primitive + take_highest_bit(&primitives);
      const Triangle triangle = SCENE_LOAD(kg->triangles + index);

      if (SCENE_HAS(INSTANCES) && triangle.kind == PRIMITIVE_INSTANCE) {
        if (query.kind == QUERY_ONE_OBJECT) {
          continue;
        }
        if (children.y & INNER_CHILDREN) {
          stack[stack_size++] = children;
        }
        if (primitives) {
          stack[stack_size++] = make_uint2(first_primitive, primitives);
        }
        stack_size_in_world = stack_size;
        instance = triangle.face;
        ray = ray_in_instance(kg, world_ray, instance);
        children = work_at_root(kg->instances[instance].root);
        break;
      }

      Hit met = {hit->distance, make_float2(0.0f, 0.0f), index, instance};
      if (!triangle_intersect(&triangle, &ray, &met.distance, &met.barycentric)) {
        continue;
      }
      if (query_stops_at(kg, query, world_ray, &ray, &triangle, &met)) {
        if (query.kind == QUERY_ANY || query.kind == QUERY_ALL) {
          return true;
        }
        *hit = met;
        found = true;
      }
      else if (query.kind == QUERY_ALL) {
        hit->distance = fmin(hit->distance, crossings_reach(query.crossings));
      }
    }

    if (!(children.y & INNER_CHILDREN)) {
      if (stack_size == 0) {
        return found;
      }
      if (SCENE_HAS(INSTANCES) && stack_size == stack_size_in_world) {
        stack_size_in_world = -1;
        instance = NONE;
        ray = tree_ray(world_ray->origin, world_ray->direction);
      }
      children = stack[--stack_size];
    }
  }
}

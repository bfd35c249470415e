/* The one traversal loop, and the intersection routines that are made from it.
 *
 * The world's tree holds triangles and instances side by side. An instance leads to its mesh's own tree. */
#pragma once

#include "bvh/node.h"
#include "bvh/triangle.h"
#include "scene/opacity.h"
#include "tuning.h"
#include "util/transform.h"

/* Constant at each call, so each routine keeps only its own branches. */
enum { QUERY_CLOSEST, QUERY_SHADOW, QUERY_ONE_OBJECT };

typedef struct {
  int kind;
  uint opacity_seed; /* Decides whether a half-transparent surface stops this ray. */
  uint object;       /* For QUERY_ONE_OBJECT, */
  uint instance;     /* with the instance that holds it, or NONE. */
} Query;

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
  const Transform object_from_world = kg->instances[instance].object_from_world;
  return tree_ray(transform_point(object_from_world, ray->origin), transform_direction(object_from_world, ray->direction));
}

/* Whether the query counts a triangle that its ray has met. */
KS_INLINE bool query_accepts(const KernelGlobals *kg, const Query query, const Ray *ray, const Triangle *triangle,
                             const uint instance, const float2 barycentric)
{
  const uint key = triangle_key(triangle->face, instance);
  if (key == ray->skip) {
    return false;
  }
  if (query.kind == QUERY_ONE_OBJECT) {
    return triangle_part(kg, triangle, instance)->object == query.object;
  }
  if (SCENE_HAS(HIDDEN_OBJECTS) && triangle_part(kg, triangle, instance)->hidden) {
    return false;
  }
  if (SCENE_HAS(OPACITY) && triangle->kind == PRIMITIVE_SEE_THROUGH) {
    const float opacity = opacity_at(kg, triangle_part(kg, triangle, instance)->material, triangle->face, barycentric);
    return unit_float(hash_pair(query.opacity_seed, key)) < opacity;
  }
  return true;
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
      const BvhNode node = *stored;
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
      const Triangle triangle = kg->triangles[index];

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

      float distance = hit->distance;
      float2 barycentric;
      if (triangle_intersect(&triangle, &ray, &distance, &barycentric) &&
          query_accepts(kg, query, world_ray, &triangle, instance, barycentric)) {
        if (query.kind == QUERY_SHADOW) {
          return true;
        }
        const Hit nearer = {distance, barycentric, index, instance};
        *hit = nearer;
        found = true;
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

KS_INLINE Hit no_hit_within(const float distance)
{
  const Hit hit = {distance, make_float2(0.0f, 0.0f), NONE, NONE};
  return hit;
}

KS_INTERSECT Hit intersect_closest(const KernelGlobals *kg, const Ray *ray, const uint opacity_seed)
{
  const Query query = {QUERY_CLOSEST, opacity_seed, NONE, NONE};
  Hit hit = no_hit_within(FAR_AWAY);
  bvh_traverse(kg, query, ray, &hit);
  return hit;
}

/* Whether anything blocks the ray within `distance`. */
KS_INTERSECT bool intersect_shadow(const KernelGlobals *kg, const Ray *ray, const float distance, const uint opacity_seed)
{
  const Query query = {QUERY_SHADOW, opacity_seed, NONE, NONE};
  Hit hit = no_hit_within(distance);
  return bvh_traverse(kg, query, ray, &hit);
}

#if KS_EXPERIMENTAL
/* The closest hit on one object alone, so that whatever overlaps it cannot end a walk inside it. */
KS_INTERSECT Hit intersect_subsurface(const KernelGlobals *kg, const Ray *ray, const float distance, const uint object,
                                      const uint instance)
{
  const Query query = {QUERY_ONE_OBJECT, 0, object, instance};
  Hit hit = no_hit_within(distance);
  bvh_traverse(kg, query, ray, &hit);
  return hit;
}
#endif

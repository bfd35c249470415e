/* Rays that are traced to their end at once. */
#pragma once

#include "bvh/traverse.h"

KS_INLINE Hit intersect(const KernelGlobals *kg, const Query query, const Ray ray)
{
  uint2 stack[BVH_STACK_SIZE];
  Hit hit;
  Traversal traversal;
  traversal_start(kg, query, &ray, &traversal, stack, &hit);
  while (traversal_step(kg, query, &ray, &traversal, stack, &hit)) {
  }
  return hit;
}

/* Fills the list with the next of the blended surfaces and boundaries that lie within `distance`. */
KS_FUNC void intersect_all(const KernelGlobals *kg, const Ray ray, const float distance, Crossings *crossings)
{
  const Query query = {QUERY_ALL, distance, 0, NONE, NONE, crossings};
  crossings->count = crossings->taken = 0;
  crossings->is_blocked = intersect(kg, query, ray).triangle != NONE;
}

/* Moves `crossings->last` on. False when there is no other, or when something opaque turns up. */
KS_INLINE bool next_crossing(const KernelGlobals *kg, const Ray ray, const float distance, Crossings *crossings)
{
  if (crossings->taken == MOST_CROSSINGS) {
    intersect_all(kg, ray, distance, crossings);
  }
  if (crossings->is_blocked || crossings->taken == crossings->count) {
    return false;
  }
  crossings->last = crossings->list[crossings->taken++];
  return true;
}

/* The closest hit, with any tie settled. Few rays need this, and they are traced again for it. */
KS_RARE Hit intersect_settled(const KernelGlobals *kg, const Ray ray, const float distance, const uint opacity_seed)
{
  Query query = query_closest(opacity_seed);
  query.distance = distance;
  query.settles_ties = true;
  return intersect(kg, query, ray);
}

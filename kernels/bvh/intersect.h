/* The intersection routines. Each is the one traversal loop with another query. */
#pragma once

#include "bvh/traverse.h"
#include "tuning.h"

KS_INLINE Hit no_hit_within(const float distance)
{
  const Hit hit = {distance, make_float2(0.0f, 0.0f), NONE, NONE};
  return hit;
}

KS_INTERSECT Hit intersect_closest(const KernelGlobals *kg, const Ray ray, const uint opacity_seed)
{
  const Query query = {QUERY_CLOSEST, opacity_seed, NONE, NONE, 0};
  Hit hit = no_hit_within(FAR_AWAY);
  bvh_traverse(kg, query, &ray, &hit);
  return hit;
}

/* Whether anything opaque lies within `distance`. */
KS_INTERSECT bool intersect_any(const KernelGlobals *kg, const Ray ray, const float distance)
{
  const Query query = {QUERY_ANY, 0, NONE, NONE, 0};
  Hit hit = no_hit_within(distance);
  return bvh_traverse(kg, query, &ray, &hit);
}

/* Fills the list with the next of the blended surfaces and boundaries that lie within `distance`. */
KS_INTERSECT void intersect_all(const KernelGlobals *kg, const Ray ray, const float distance, Crossings *crossings)
{
  const Query query = {QUERY_ALL, 0, NONE, NONE, crossings};
  Hit hit = no_hit_within(distance);
  crossings->count = crossings->taken = 0;
  crossings->is_blocked = bvh_traverse(kg, query, &ray, &hit);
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

#if KS_EXPERIMENTAL
/* The closest hit on one object alone, so that whatever overlaps it cannot end a walk inside it. */
KS_INTERSECT Hit intersect_subsurface(const KernelGlobals *kg, const Ray ray, const float distance, const uint object,
                                      const uint instance)
{
  const Query query = {QUERY_ONE_OBJECT, 0, object, instance, 0};
  Hit hit = no_hit_within(distance);
  bvh_traverse(kg, query, &ray, &hit);
  return hit;
}
#endif

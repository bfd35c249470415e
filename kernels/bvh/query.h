/* What each variant of the traversal does with a triangle that its ray meets. */
#pragma once

#include "bvh/crossings.h"
#include "bvh/ray.h"
#include "scene/opacity.h"

/* A build keeps only the branches of the kinds that it asks for. */
enum { QUERY_CLOSEST, QUERY_ANY, QUERY_ALL, QUERY_ONE_OBJECT };

typedef struct {
  int kind;
  float distance;
  uint opacity_seed;    /* For QUERY_CLOSEST: decides whether a half-transparent surface stops this ray. */
  uint object;          /* For QUERY_ONE_OBJECT, */
  uint instance;        /* with the instance that holds it, or NONE. */
  Crossings *crossings; /* For QUERY_ALL. */
  bool settles_ties;    /* For QUERY_CLOSEST. Otherwise it only notices them, which costs far less. */
} Query;

KS_INLINE Query query_closest(const uint opacity_seed)
{
  const Query query = {QUERY_CLOSEST, FAR_AWAY, opacity_seed, NONE, NONE, 0};
  return query;
}

/* For anything opaque. */
KS_INLINE Query query_any(const float distance)
{
  const Query query = {QUERY_ANY, distance, 0, NONE, NONE, 0};
  return query;
}

KS_INLINE bool query_stops_at(const KernelGlobals *kg, const Query query, const Ray *ray, const TreeRay *in_tree,
                              const Triangle *triangle, const Hit *hit)
{
  const uint key = triangle_key(triangle->face, hit->instance);
  if (key == ray->skip) {
    return false;
  }
  const uint part = triangle_part(kg, triangle, hit->instance);
  if (query.kind == QUERY_ONE_OBJECT) {
    return kg->parts[part].object == query.object;
  }
  const uint seen_as = kg->parts[part].visibility & ray->kind;
  if ((SCENE_HAS(VISIBILITY) || query.kind == QUERY_ALL) && !seen_as) {
    return false;
  }

  const bool bounds_medium = query.kind == QUERY_ALL && (seen_as & (RAY_BOUNDARY | RAY_ENCLOSURE));
  if (!bounds_medium && !(SCENE_HAS(OPACITY) && triangle->kind == PRIMITIVE_SEE_THROUGH)) {
    return true;
  }
  const float opacity = bounds_medium ? 0.0f : opacity_at(kg, kg->parts[part].material, triangle->face, hit->barycentric);
  if (query.kind == QUERY_CLOSEST) {
    return unit_float(hash_pair(query.opacity_seed, key)) < opacity;
  }
  if (query.kind == QUERY_ALL && (bounds_medium || (opacity > 0.0f && opacity < 1.0f))) {
    const float3 a = unpack3(triangle->a), outward = cross(unpack3(triangle->b) - a, unpack3(triangle->c) - a);
    const Crossing crossing = {hit->distance, key, part, opacity, dot(outward, in_tree->direction) < 0.0f};
    crossings_insert(query.crossings, crossing);
  }
  return opacity >= 1.0f;
}

/* Faces that lie in the same place: a lamp that is flush with a ceiling, a glass on a table, water against its glass.
 * Rounding would let a ray meet either one, and then start beyond the other. So every ray makes the same choice here,
 * and remembers the face that it did not choose as the hit's twin. */
#pragma once

#include "scene/triangle.h"

/* More than the difference that rounding makes between the distances of two such faces. */
KS_INLINE float coincidence_slack(const Ray *ray, const float distance)
{
  return 4e-6f * (max_component(fabs(ray->origin)) + distance);
}

/* A face that shines towards the ray comes first, since light samples count on finding it. The wall of a glass solid
 * comes last, so that a ray inside the glass meets what the glass stands on. */
KS_INLINE uint face_rank(const KernelGlobals *kg, const uint part_index, const bool from_behind)
{
  KS_GLOBAL const Part *part = kg->parts + part_index;
  if (part->first_emitter != NONE && (!from_behind || kg->materials[part->material].double_sided)) {
    return 2;
  }
  return part->index > 0.0f ? 0 : 1;
}

/* Chooses between two hits that are equally far along a ray, as far as their distances can tell. */
KS_FUNC Hit settle_tie(const KernelGlobals *kg, const float3 direction, const float time, const Hit one, const Hit other)
{
  const Triangle stored_one = kg->triangles[one.triangle], stored_other = kg->triangles[other.triangle];
  const WorldTriangle a = triangle_in_world(kg, &stored_one, one.instance, time, direction);
  const WorldTriangle b = triangle_in_world(kg, &stored_other, other.instance, time, direction);
  const float gap = fabs(dot(INTERPOLATE(b.a, b.b, b.c, other.barycentric) - a.a, a.front));
  if (gap > fmax(a.margin, b.margin) || fabs(dot(a.front, b.front)) < 0.9999f) {
    return other.distance < one.distance ? other : one;
  }

  const uint part_a = triangle_part(kg, &stored_one, one.instance), part_b = triangle_part(kg, &stored_other, other.instance);
  const bool behind_a = dot(a.front, direction) > 0.0f, behind_b = dot(b.front, direction) > 0.0f;
  const uint rank_a = face_rank(kg, part_a, behind_a), rank_b = face_rank(kg, part_b, behind_b);
  const bool keeps_one = rank_a != rank_b ? rank_a > rank_b :
                                            triangle_key(stored_one.face, one.instance) < triangle_key(stored_other.face, other.instance);
  Hit chosen = keeps_one ? one : other;
  chosen.twin = (keeps_one ? part_b : part_a) | ((keeps_one ? behind_b : behind_a) ? 0u : TWIN_IS_ENTERED);
  return chosen;
}

/* A watertight ray-triangle test, on Pluecker coordinates. */
#pragma once

#include "bvh/ray.h"

/* Which side of the edge from `a` to `b` the ray passes; both are relative to its origin.
 * Swapping them negates the result exactly, so two triangles agree about the edge that they share.
 * That needs the same rounding each time, hence the explicit fma. */
KS_INLINE float edge_side(const float3 a, const float3 b, const float3 direction)
{
  const float3 edge = b - a, middle = b + a;
  const float x = fma(edge.y, middle.z, -(edge.z * middle.y));
  const float y = fma(edge.z, middle.x, -(edge.x * middle.z));
  const float z = fma(edge.x, middle.y, -(edge.y * middle.x));
  return fma(x, direction.x, fma(y, direction.y, z * direction.z));
}

/* A triangle as a ray sees it: its corners count from the ray's origin. */
typedef struct {
  float3 a, b, c, direction;
} TriangleFromRay;

KS_INLINE TriangleFromRay triangle_from_ray(const Triangle *triangle, const TreeRay *ray)
{
  const TriangleFromRay seen = {unpack3(triangle->a) - ray->origin, unpack3(triangle->b) - ray->origin,
                                unpack3(triangle->c) - ray->origin, ray->direction};
  return seen;
}

/* Whether the ray hits nearer than `*distance`, which it then shortens. */
KS_INLINE bool triangle_intersect(const TriangleFromRay seen, float *distance, float2 *barycentric)
{
  DEBUG_COUNT("Triangle tests", 1);
  const float3 a = seen.a, b = seen.b, c = seen.c;
  const float weight_a = edge_side(b, c, seen.direction);
  const float weight_b = edge_side(c, a, seen.direction);
  const float weight_c = edge_side(a, b, seen.direction);
  if (fmin(weight_a, fmin(weight_b, weight_c)) < 0.0f && fmax(weight_a, fmax(weight_b, weight_c)) > 0.0f) {
    return false;
  }

  const float3 normal = cross(b - a, a - c);
  const float t = dot(a, normal) / dot(seen.direction, normal);
  const float total = weight_a + weight_b + weight_c;
  if (!(t > 0.0f && t < *distance) || total == 0.0f) {
    return false;
  }
  *distance = t;
  *barycentric = make_float2(weight_b, weight_c) * (1.0f / total);
  return true;
}

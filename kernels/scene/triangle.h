/* A triangle in world space, and how exactly a point on it is known. */
#pragma once

#include "bvh/ray.h"
#include "scene/instance.h"
#include "scene/opacity.h"

typedef struct {
  float3 a, b, c;
  float3 front;     /* The unit normal of its front side. */
  float area;
  float size;       /* The longest reach of its edges along any axis. */
  float3 magnitude; /* The largest coordinates that go into a point on it. */
  float margin;     /* More than the rounding error of such a point, along `front`. */
} WorldTriangle;

/* `otherwise` stands in for the normal of a triangle that has no area. */
KS_INLINE WorldTriangle triangle_in_world(const KernelGlobals *kg, const Triangle *stored, const uint instance, const float time,
                                          const float3 otherwise)
{
  WorldTriangle triangle = {unpack3(stored->a), unpack3(stored->b), unpack3(stored->c)};
  float handedness = 1.0f;
  triangle.magnitude = splat(0.0f);
  if (SCENE_HAS(INSTANCES) && instance != NONE) {
    const Transform world_from_object = world_from_instance(kg, instance, time);
    triangle.a = transform_point(world_from_object, triangle.a);
    triangle.b = transform_point(world_from_object, triangle.b);
    triangle.c = transform_point(world_from_object, triangle.c);
    /* Rays are rounded again on their way into the instance, where the axes mix. */
    triangle.magnitude = splat(2.0f * (max_component(fabs(transform_translation(world_from_object))) + max_component(fabs(triangle.a))));
    handedness = kg->instances[instance].handedness;
  }
  triangle.magnitude += fmax(fabs(triangle.a), fmax(fabs(triangle.b), fabs(triangle.c)));

  /* The edges are scaled first, so that the squares of a tiny triangle do not underflow. */
  const float3 edge_b = triangle.b - triangle.a, edge_c = triangle.c - triangle.a, reach = fmax(fabs(edge_b), fabs(edge_c));
  triangle.size = max_component(reach);
  const float3 perpendicular = cross(edge_b * (1.0f / triangle.size), edge_c * (1.0f / triangle.size));
  triangle.front = normalize_or(perpendicular * handedness, otherwise);
  triangle.area = 0.5f * length(perpendicular) * triangle.size * triangle.size;

  /* Each axis errs by its own coordinates, so a level floor is exact however wide it is.
   * The last term keeps a ray off a plane whose coordinates are all 0. */
  triangle.margin = dot(fabs(triangle.front), 2.5e-7f * triangle.magnitude + 5e-7f * reach) + 1e-8f * triangle.size;
  return triangle;
}

/* The point at barycentric coordinates `at`. One that is within rounding of an edge is moved in from it.
 * Otherwise it could lie beyond the wall that meets this one there, and its rays would start outside a sealed room. */
KS_INLINE float3 triangle_point(const WorldTriangle *triangle, float2 at)
{
  const float clearance = 2e-6f * max_component(triangle->magnitude);
  /* A corner's weight is the distance from the opposite edge, times that edge's length, over twice the area.
   * The other two bounds keep a point from sliding far along a sliver, or across a speck. */
  const float least = fmin(clearance * fmin(0.5f * triangle->size / triangle->area, 32.0f / triangle->size), 0.05f);
  at = fmax(at, make_float2(least, least));
  at *= fmin((1.0f - least) / (at.x + at.y), 1.0f);
  return INTERPOLATE(triangle->a, triangle->b, triangle->c, at);
}

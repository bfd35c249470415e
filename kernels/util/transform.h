/* Affine transforms, and the orthonormal frame around a normal. */
#pragma once

#include "util/math.h"

KS_INLINE float3 transform_direction(const Transform m, const float3 d)
{
  return make_float3(dot(xyz(m.x), d), dot(xyz(m.y), d), dot(xyz(m.z), d));
}

KS_INLINE float3 transform_translation(const Transform m) { return make_float3(m.x.w, m.y.w, m.z.w); }

KS_INLINE float3 transform_point(const Transform m, const float3 p)
{
  return transform_direction(m, p) + transform_translation(m);
}

/* Normals go through the transpose of the inverse, so this takes the inverse. */
KS_INLINE float3 transform_normal(const Transform inverse, const float3 n)
{
  return normalize(xyz(inverse.x) * n.x + xyz(inverse.y) * n.y + xyz(inverse.z) * n.z);
}

typedef struct {
  float3 tangent, bitangent, normal;
} Frame;

/* Without a branch, after Duff et al. (2017). */
KS_INLINE Frame frame_around(const float3 n)
{
  const float side = copysign(1.0f, n.z);
  const float a = -1.0f / (side + n.z);
  const float b = n.x * n.y * a;
  const Frame frame = {make_float3(1.0f + side * n.x * n.x * a, side * b, -side * n.x),
                       make_float3(b, side + n.y * n.y * a, -n.y), n};
  return frame;
}

KS_INLINE float3 frame_to_local(const Frame *frame, const float3 d)
{
  return make_float3(dot(d, frame->tangent), dot(d, frame->bitangent), dot(d, frame->normal));
}

KS_INLINE float3 frame_to_world(const Frame *frame, const float3 d)
{
  return frame->tangent * d.x + frame->bitangent * d.y + frame->normal * d.z;
}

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

KS_INLINE Transform transform_mix(const Transform a, const Transform b, const float t)
{
  const Transform mixed = {mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t)};
  return mixed;
}

KS_INLINE Transform transform_inverse(const Transform m)
{
  const float3 a = make_float3(m.x.x, m.y.x, m.z.x), b = make_float3(m.x.y, m.y.y, m.z.y), c = make_float3(m.x.z, m.y.z, m.z.z);
  const float determinant = dot(a, cross(b, c));
  const float scale = 1.0f / copysign(fmax(fabs(determinant), 1e-30f), determinant);
  const float3 x = cross(b, c) * scale, y = cross(c, a) * scale, z = cross(a, b) * scale, shift = transform_translation(m);
  const Transform inverse = {with_w(x, -dot(x, shift)), with_w(y, -dot(y, shift)), with_w(z, -dot(z, shift))};
  return inverse;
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

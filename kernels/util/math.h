/* Small numeric helpers. */
#pragma once

#include "compat/compat.h"

#define PI 3.14159265358979f
#define FAR_AWAY 1e30f
#define BELOW_ONE 0.99999994f

KS_INLINE float3 splat(const float x) { return make_float3(x, x, x); }
KS_INLINE float3 xyz(const float4 v) { return make_float3(v.x, v.y, v.z); }
KS_INLINE float4 with_w(const float3 v, const float w) { return make_float4(v.x, v.y, v.z, w); }
KS_INLINE float3 unpack3(const Packed3 p) { return make_float3(p.x, p.y, p.z); }

KS_INLINE Packed3 pack3(const float3 v)
{
  const Packed3 packed = {v.x, v.y, v.z};
  return packed;
}

KS_INLINE float square(const float x) { return x * x; }
KS_INLINE float saturate01(const float x) { return clamp(x, 0.0f, 1.0f); }
KS_INLINE float safe_sqrt(const float x) { return sqrt(fmax(x, 0.0f)); }
KS_INLINE float max_component(const float3 v) { return fmax(v.x, fmax(v.y, v.z)); }
KS_INLINE float sum_components(const float3 v) { return v.x + v.y + v.z; }
KS_INLINE float luminance(const float3 rgb) { return dot(rgb, make_float3(0.2126f, 0.7152f, 0.0722f)); }

/* False for a NaN, which so travels on to the film, where it is counted. */
KS_INLINE bool is_black(const float3 v) { return v.x == 0.0f && v.y == 0.0f && v.z == 0.0f; }

/* Reads the bits, because fast math may fold a comparison of floats away. */
KS_INLINE bool is_finite(const float x) { return (as_uint(x) & 0x7f800000u) != 0x7f800000u; }
KS_INLINE bool is_finite3(const float3 v) { return is_finite(v.x) && is_finite(v.y) && is_finite(v.z); }

KS_INLINE float3 normalize_or(const float3 v, const float3 otherwise)
{
  const float length_squared = dot(v, v);
  return length_squared > 1e-36f ? v * rsqrt(length_squared) : otherwise;
}

/* A value at the three corners of a triangle, at barycentric coordinates `at`. */
#define INTERPOLATE(a, b, c, at) ((a) + ((b) - (a)) * (at).x + ((c) - (a)) * (at).y)

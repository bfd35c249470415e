/* OpenCL's vector arithmetic, for the two back ends that speak C++. */
#pragma once

#define KS_VECTOR_OPERATOR(op) \
  KS_INLINE float2 operator op(const float2 a, const float2 b) { return make_float2(a.x op b.x, a.y op b.y); } \
  KS_INLINE float3 operator op(const float3 a, const float3 b) { return make_float3(a.x op b.x, a.y op b.y, a.z op b.z); } \
  KS_INLINE float4 operator op(const float4 a, const float4 b) \
  { \
    return make_float4(a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w); \
  } \
  KS_INLINE float2 operator op(const float2 a, const float b) { return a op make_float2(b, b); } \
  KS_INLINE float3 operator op(const float3 a, const float b) { return a op make_float3(b, b, b); } \
  KS_INLINE float4 operator op(const float4 a, const float b) { return a op make_float4(b, b, b, b); } \
  KS_INLINE float2 operator op(const float a, const float2 b) { return make_float2(a, a) op b; } \
  KS_INLINE float3 operator op(const float a, const float3 b) { return make_float3(a, a, a) op b; } \
  KS_INLINE float4 operator op(const float a, const float4 b) { return make_float4(a, a, a, a) op b; } \
  template<typename T> KS_INLINE void operator op##=(float2 &a, const T b) { a = a op b; } \
  template<typename T> KS_INLINE void operator op##=(float3 &a, const T b) { a = a op b; } \
  template<typename T> KS_INLINE void operator op##=(float4 &a, const T b) { a = a op b; }

KS_VECTOR_OPERATOR(+)
KS_VECTOR_OPERATOR(-)
KS_VECTOR_OPERATOR(*)
KS_VECTOR_OPERATOR(/)

KS_INLINE float3 operator-(const float3 a) { return make_float3(-a.x, -a.y, -a.z); }

KS_INLINE float dot(const float2 a, const float2 b) { return a.x * b.x + a.y * b.y; }
KS_INLINE float dot(const float3 a, const float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
KS_INLINE float length(const float3 a) { return sqrt(dot(a, a)); }
KS_INLINE float3 normalize(const float3 a) { return a * rsqrt(dot(a, a)); }

KS_INLINE float3 cross(const float3 a, const float3 b)
{
  return make_float3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

KS_INLINE float3 fabs(const float3 a) { return make_float3(fabs(a.x), fabs(a.y), fabs(a.z)); }
KS_INLINE float3 sqrt(const float3 a) { return make_float3(sqrt(a.x), sqrt(a.y), sqrt(a.z)); }
KS_INLINE float3 exp(const float3 a) { return make_float3(exp(a.x), exp(a.y), exp(a.z)); }
KS_INLINE float3 fmin(const float3 a, const float3 b) { return make_float3(fmin(a.x, b.x), fmin(a.y, b.y), fmin(a.z, b.z)); }
KS_INLINE float3 fmax(const float3 a, const float3 b) { return make_float3(fmax(a.x, b.x), fmax(a.y, b.y), fmax(a.z, b.z)); }

KS_INLINE float clamp(const float x, const float low, const float high) { return fmin(fmax(x, low), high); }
KS_INLINE int clamp(const int x, const int low, const int high) { return min(max(x, low), high); }
template<typename T> KS_INLINE T mix(const T a, const T b, const float t) { return a + (b - a) * t; }

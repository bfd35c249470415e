/* OpenCL's vector arithmetic and its common built-in functions, for the two back ends that speak C++. */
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

KS_INLINE float distance(const float3 a, const float3 b) { return length(a - b); }

KS_INLINE float clamp(const float x, const float low, const float high) { return fmin(fmax(x, low), high); }
KS_INLINE int clamp(const int x, const int low, const int high) { return min(max(x, low), high); }
KS_INLINE float sign(const float x) { return (float)(x > 0.0f) - (float)(x < 0.0f); }
KS_INLINE float step(const float edge, const float x) { return (float)(x >= edge); }
template<typename T, typename Share> KS_INLINE T mix(const T a, const T b, const Share t) { return a + (b - a) * t; }

#define KS_OF_ONE_VECTOR(name) \
  KS_INLINE float2 name(const float2 a) { return make_float2(name(a.x), name(a.y)); } \
  KS_INLINE float3 name(const float3 a) { return make_float3(name(a.x), name(a.y), name(a.z)); }
#define KS_OF_TWO_VECTORS(name) \
  KS_INLINE float2 name(const float2 a, const float2 b) { return make_float2(name(a.x, b.x), name(a.y, b.y)); } \
  KS_INLINE float3 name(const float3 a, const float3 b) { return make_float3(name(a.x, b.x), name(a.y, b.y), name(a.z, b.z)); }

KS_OF_ONE_VECTOR(fabs) KS_OF_ONE_VECTOR(sign) KS_OF_ONE_VECTOR(floor) KS_OF_ONE_VECTOR(ceil) KS_OF_ONE_VECTOR(round)
KS_OF_ONE_VECTOR(sqrt) KS_OF_ONE_VECTOR(exp) KS_OF_ONE_VECTOR(exp2) KS_OF_ONE_VECTOR(log) KS_OF_ONE_VECTOR(log2)
KS_OF_ONE_VECTOR(sin) KS_OF_ONE_VECTOR(cos) KS_OF_ONE_VECTOR(tanh)
KS_OF_TWO_VECTORS(fmin) KS_OF_TWO_VECTORS(fmax) KS_OF_TWO_VECTORS(fmod) KS_OF_TWO_VECTORS(pow) KS_OF_TWO_VECTORS(step)

KS_INLINE float3 fmin(const float3 a, const float b) { return fmin(a, make_float3(b, b, b)); }
KS_INLINE float3 fmax(const float3 a, const float b) { return fmax(a, make_float3(b, b, b)); }
KS_INLINE float3 clamp(const float3 x, const float low, const float high) { return fmin(fmax(x, low), high); }

template<typename T> KS_INLINE T smoothstep(const float from, const float to, const T x)
{
  const T t = clamp((x - from) / (to - from), 0.0f, 1.0f);
  return t * t * (3.0f - 2.0f * t);
}

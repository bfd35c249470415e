/* The CPU, through GCC or Clang. No system header is included: they would double the compile time. */
#pragma once

#define KS_CPU 1
#define KS_FUNC static inline
#ifdef KS_QUICK /* A build for the first picture after a save. Inlining is most of a compile's time. */
#  define KS_INLINE static inline
#else
#  define KS_INLINE static inline __attribute__((always_inline))
#endif
#define KS_PLAIN_FUNC static inline
#define KS_OVERLOADED KS_INLINE
#define KS_GLOBAL
#define KS_SHARED
#define KS_UNROLL _Pragma("GCC unroll 8")
#define KS_NO_UNROLL
#define KS_HAS_WARPS 0
#define KS_LOCKSTEP 0

typedef unsigned char uchar;
typedef unsigned int uint;
typedef uint Ballot;

extern "C" int printf(const char *format, ...);

struct float2 { float x, y; };
struct float3 { float x, y, z; };
struct alignas(16) float4 { float x, y, z, w; };
struct uint2 { uint x, y; };
struct alignas(16) uint4 { uint x, y, z, w; };

KS_INLINE float2 make_float2(const float x, const float y) { return {x, y}; }
KS_INLINE float3 make_float3(const float x, const float y, const float z) { return {x, y, z}; }
KS_INLINE float4 make_float4(const float x, const float y, const float z, const float w) { return {x, y, z, w}; }
KS_INLINE uint2 make_uint2(const uint x, const uint y) { return {x, y}; }

#define KS_LIBM(name) KS_INLINE float name(const float x) { return __builtin_##name##f(x); }
KS_LIBM(sqrt) KS_LIBM(fabs) KS_LIBM(floor) KS_LIBM(ceil) KS_LIBM(exp) KS_LIBM(log)
KS_LIBM(round) KS_LIBM(exp2) KS_LIBM(log2) KS_LIBM(tan) KS_LIBM(tanh) KS_LIBM(asin) KS_LIBM(acos) KS_LIBM(atan)

KS_INLINE float rsqrt(const float x) { return 1.0f / sqrt(x); }
KS_INLINE float pow(const float x, const float y) { return __builtin_powf(x, y); }
KS_INLINE float fmod(const float x, const float y) { return __builtin_fmodf(x, y); }
KS_INLINE float copysign(const float x, const float sign) { return __builtin_copysignf(x, sign); }

/* One instruction each. As on a GPU, a NaN in the first argument gives the second. */
KS_INLINE float fmin(const float a, const float b) { return a < b ? a : b; }
KS_INLINE float fmax(const float a, const float b) { return a > b ? a : b; }
KS_INLINE float min(const float a, const float b) { return fmin(a, b); }
KS_INLINE float max(const float a, const float b) { return fmax(a, b); }
KS_INLINE int min(const int a, const int b) { return a < b ? a : b; }
KS_INLINE int max(const int a, const int b) { return a > b ? a : b; }
KS_INLINE uint min(const uint a, const uint b) { return a < b ? a : b; }
KS_INLINE uint max(const uint a, const uint b) { return a > b ? a : b; }

#if defined(__FMA__) || defined(__aarch64__)
KS_INLINE float fma(const float a, const float b, const float c) { return __builtin_fmaf(a, b, c); }
#else
KS_INLINE float fma(const float a, const float b, const float c) { return a * b + c; }
#endif

KS_INLINE uint as_uint(const float x) { return __builtin_bit_cast(uint, x); }
KS_INLINE int as_int(const float x) { return __builtin_bit_cast(int, x); }
KS_INLINE float as_float(const uint x) { return __builtin_bit_cast(float, x); }

#ifdef KS_FAST_MATH
#  include "compat/cpu_trigonometry.h"
#else
KS_LIBM(sin) KS_LIBM(cos)
KS_INLINE float atan2(const float y, const float x) { return __builtin_atan2f(y, x); }
#endif

KS_INLINE uint popcount(const uint x) { return __builtin_popcount(x); }
KS_INLINE uint clz(const uint x) { return x ? __builtin_clz(x) : 32; }

KS_INLINE uint reverse_bits(uint x)
{
#ifdef __GFNI__
  typedef char bytes __attribute__((vector_size(16)));
  typedef uint words __attribute__((vector_size(16)));
  x = ((words)__builtin_ia32_vgf2p8affineqb_v16qi((bytes)words{x}, (bytes)words{0x08040201u, 0x80402010u}, 0))[0];
#else
  x = ((x & 0x55555555u) << 1) | ((x >> 1) & 0x55555555u);
  x = ((x & 0x33333333u) << 2) | ((x >> 2) & 0x33333333u);
  x = ((x & 0x0f0f0f0fu) << 4) | ((x >> 4) & 0x0f0f0f0fu);
#endif
  return __builtin_bswap32(x);
}

/* For halves that are finite and not negative: the bits move into place, and a product corrects the exponent. */
KS_INLINE float4 load_half4(const void *halves, const int index)
{
  const unsigned short *at = (const unsigned short *)halves + 4 * (long)index;
  const float bias = 0x1p112f;
  return {as_float(at[0] << 13) * bias, as_float(at[1] << 13) * bias, as_float(at[2] << 13) * bias, as_float(at[3] << 13) * bias};
}

template<typename T> KS_INLINE void prefetch(const T *stored)
{
  KS_UNROLL
  for (uint offset = 0; offset < sizeof(T); offset += 64) {
    __builtin_prefetch((const char *)stored + offset);
  }
}

KS_INLINE uint atomic_add_uint(uint *target, const uint x) { return __atomic_fetch_add(target, x, __ATOMIC_RELAXED); }

KS_INLINE uint atomic_compare_swap_uint(uint *target, uint expected, const uint x)
{
  __atomic_compare_exchange_n(target, &expected, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
}

KS_FUNC void atomic_max_uint(uint *target, const uint x)
{
  uint seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (seen < x && !__atomic_compare_exchange_n(target, &seen, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

KS_FUNC void atomic_min_uint(uint *target, const uint x)
{
  uint seen = __atomic_load_n(target, __ATOMIC_RELAXED);
  while (seen > x && !__atomic_compare_exchange_n(target, &seen, x, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
}

#include "compat/vectors.h"
#include "generated/abi.h"

/* The host runs the threads of a block as fibers, and `pause` switches to the next one. */
struct Thread {
  uint index, in_block, block_size;
  uint *scratch;
  void (*pause)(const void *fiber);
  const void *fiber;
};

KS_INLINE void block_barrier(const Thread *thread) { thread->pause(thread->fiber); }

/* The copies that are linked into the program each get a prefix of their own. */
#ifndef KS_SYMBOL_PREFIX
#  define KS_SYMBOL_PREFIX
#endif
#define KS_JOIN(prefix, name) prefix##name
#define KS_SYMBOL(prefix, name) KS_JOIN(prefix, name)

#define KS_PLAIN_KERNEL(name) \
  extern "C" void KS_SYMBOL(KS_SYMBOL_PREFIX, name)(const KernelGlobals *__restrict kg, const Thread *thread)
#define KS_KERNEL_WITHIN(name, block_size, registers) KS_PLAIN_KERNEL(name)

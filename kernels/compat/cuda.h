/* CUDA, through NVRTC. */
#pragma once

#define KS_CUDA 1
#define KS_INLINE static __device__ __forceinline__
#ifdef KS_QUICK /* A build for the first picture after a save. Each inlined copy is compiled again. */
#  define KS_FUNC static __device__ __noinline__
#else
#  define KS_FUNC KS_INLINE
#endif
#define KS_PLAIN_FUNC static __device__
#define KS_OVERLOADED KS_INLINE
#define KS_GLOBAL
#define KS_SHARED
#define KS_UNROLL _Pragma("unroll")
#define KS_NO_UNROLL _Pragma("unroll 1")
#define KS_HAS_WARPS 1
#define KS_LOCKSTEP 1

typedef unsigned char uchar;
typedef unsigned int uint;
typedef uint Ballot;

KS_INLINE uint as_uint(const float x) { return __float_as_uint(x); }
KS_INLINE int as_int(const float x) { return __float_as_int(x); }
KS_INLINE float as_float(const uint x) { return __uint_as_float(x); }
KS_INLINE uint popcount(const uint x) { return __popc(x); }
KS_INLINE uint clz(const uint x) { return __clz(x); }
KS_INLINE uint reverse_bits(const uint x) { return __brev(x); }

/* 32768 plus one byte of `word`. Placing the byte in the mantissa is four times as fast as converting it. */
KS_INLINE float byte_as_float(const uint word, const uint byte)
{
  return as_float(__byte_perm(0x47000000u, word, 0x3040u | (byte << 4)));
}

KS_INLINE float half_as_float(const unsigned short bits)
{
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

KS_INLINE float4 load_half4(const void *halves, const int index)
{
  const ushort4 bits = ((const ushort4 *)halves)[index];
  return make_float4(half_as_float(bits.x), half_as_float(bits.y), half_as_float(bits.z), half_as_float(bits.w));
}

/* Through the read-only texture path. */
template<typename T> KS_INLINE T load_read_only(const T *stored)
{
  union {
    T value;
    uint4 chunks[sizeof(T) / sizeof(uint4)];
  } copy;
  KS_UNROLL
  for (uint i = 0; i < sizeof(T) / sizeof(uint4); i++) {
    copy.chunks[i] = __ldg((const uint4 *)stored + i);
  }
  return copy.value;
}

KS_INLINE uint atomic_add_uint(uint *target, const uint x) { return atomicAdd(target, x); }
KS_INLINE uint atomic_compare_swap_uint(uint *target, const uint expected, const uint x) { return atomicCAS(target, expected, x); }
KS_INLINE void atomic_max_uint(uint *target, const uint x) { atomicMax(target, x); }
KS_INLINE void atomic_min_uint(uint *target, const uint x) { atomicMin(target, x); }

KS_INLINE Ballot native_ballot(const bool vote) { return __ballot_sync(0xffffffffu, vote); }
KS_INLINE uint active_lanes(const bool vote) { return __popc(__ballot_sync(__activemask(), vote)); }
KS_INLINE bool native_warps_fit_a_ballot() { return true; }
KS_INLINE uint native_lane() { return threadIdx.x & 31; }
KS_INLINE uint native_first_lane_value(const uint x) { return __shfl_sync(0xffffffffu, x, 0); }

#include "compat/vectors.h"
#include "generated/abi.h"

struct Thread {
  uint index, in_block, block_size;
  uint *scratch;
};

KS_INLINE void block_barrier(const Thread *) { __syncthreads(); }

#if __CUDA_ARCH__ >= 700
#  define KS_BY_VALUE const __grid_constant__
#else
#  define KS_BY_VALUE const
#endif

#define KS_ENTRY(name, bounds) \
  KS_INLINE void name##_body(const KernelGlobals *kg, const Thread *thread); \
  extern "C" __global__ void bounds name(KS_BY_VALUE KernelGlobals globals) \
  { \
    __shared__ uint scratch[MAX_BLOCK_SIZE]; \
    const Thread thread = {blockIdx.x * blockDim.x + threadIdx.x, threadIdx.x, blockDim.x, scratch}; \
    name##_body(&globals, &thread); \
  } \
  KS_INLINE void name##_body(const KernelGlobals *kg, const Thread *thread)

#define KS_PLAIN_KERNEL(name) KS_ENTRY(name, )

/* Before CUDA 12.4, a cap can only be implied by the number of blocks that must fit. */
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
#  define KS_KERNEL_WITHIN(name, block_size, registers) KS_ENTRY(name, __maxnreg__(registers))
#else
#  define KS_KERNEL_WITHIN(name, block_size, registers) \
    KS_ENTRY(name, __launch_bounds__(block_size, 65536 / ((block_size) * (registers))))
#endif

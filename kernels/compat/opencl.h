/* OpenCL C 1.2. The host defines KS_NVIDIA or KS_SUBGROUPS when the device has warps of either kind. */
#pragma once

/* SCENE_HAS and OPTION are often constants, on purpose. */
#pragma clang diagnostic ignored "-Wconstant-logical-operand"

#define KS_FUNC static inline __attribute__((always_inline))
#define KS_INLINE KS_FUNC
#define KS_PLAIN_FUNC static
#define KS_OVERLOADED KS_INLINE __attribute__((overloadable))
#define KS_GLOBAL __global
#define KS_SHARED __local
#define KS_UNROLL _Pragma("unroll")
#define KS_NO_UNROLL _Pragma("unroll 1")

#define make_float2(x, y) ((float2)(x, y))
#define make_float3(x, y, z) ((float3)(x, y, z))
#define make_float4(x, y, z, w) ((float4)(x, y, z, w))
#define make_uint2(x, y) ((uint2)(x, y))

/* Not -cl-fast-relaxed-math: it lets the compiler assume that no NaN exists, and we count them. */
#ifdef KS_FAST_MATH
#  undef sin
#  undef cos
#  undef exp
#  undef log
#  undef sqrt
#  undef rsqrt
#  undef normalize
#  undef length
#  define sin native_sin
#  define cos native_cos
#  define exp native_exp
#  define log native_log
#  define sqrt native_sqrt
#  define rsqrt native_rsqrt
#  define normalize normalize_natively
#  define length length_natively
KS_FUNC float3 normalize_natively(const float3 v) { return v * native_rsqrt(dot(v, v)); }
KS_FUNC float length_natively(const float3 v) { return native_sqrt(dot(v, v)); }
#endif

#define load_half4(halves, index) vload_half4(index, (__global const half *)(halves))

#define atomic_add_uint atomic_add
#define atomic_compare_swap_uint atomic_cmpxchg
#define atomic_max_uint atomic_max
#define atomic_min_uint atomic_min

#ifdef KS_NVIDIA
#  include "compat/opencl_nvidia.h"
#else
#  define KS_LOCKSTEP 0
#  define KS_CAP_REGISTERS(registers)
typedef ulong Ballot; /* AMD's subgroups have 64 lanes. */

KS_FUNC uint reverse_bits(uint x)
{
  x = ((x & 0x55555555u) << 1) | ((x >> 1) & 0x55555555u);
  x = ((x & 0x33333333u) << 2) | ((x >> 2) & 0x33333333u);
  x = ((x & 0x0f0f0f0fu) << 4) | ((x >> 4) & 0x0f0f0f0fu);
  return as_uint(as_uchar4(x).wzyx);
}

/* 32768 plus one byte of `word`. */
KS_FUNC float byte_as_float(const uint word, const uint byte)
{
  return as_float(0x47000000u | (((word >> (8 * byte)) & 0xffu) << 8));
}

#  ifdef KS_SUBGROUPS
#    ifdef cl_khr_subgroups
#      pragma OPENCL EXTENSION cl_khr_subgroups : enable
#    endif
/* AMD's compiler has these in every version of the language, but declares them only from 2.0. */
#    if defined(__AMDGCN__) && __OPENCL_C_VERSION__ < 200
uint __attribute__((overloadable)) get_sub_group_local_id(void);
uint __attribute__((overloadable)) get_max_sub_group_size(void);
uint __attribute__((overloadable, convergent)) sub_group_broadcast(uint x, uint lane);
ulong __attribute__((overloadable, convergent)) sub_group_reduce_add(ulong x);
#    endif
#    define KS_HAS_WARPS 1
/* The subgroups of some GPUs have more lanes than a ballot has bits. */
KS_FUNC bool native_warps_fit_a_ballot() { return get_max_sub_group_size() <= 64; }
KS_FUNC uint native_lane() { return get_sub_group_local_id(); }
KS_FUNC Ballot native_ballot(const bool vote) { return sub_group_reduce_add((Ballot)vote << native_lane()); }
KS_FUNC uint native_first_lane_value(const uint x) { return sub_group_broadcast(x, 0); }
#  else
#    define KS_HAS_WARPS 0
#  endif
#endif

#include "generated/abi.h"

typedef struct {
  uint index, in_block, block_size;
  __local uint *scratch;
} Thread;

KS_FUNC void block_barrier(const Thread *thread) { barrier(CLK_LOCAL_MEM_FENCE); }

/* OpenCL takes no pointers inside a struct, so each buffer is an argument of its own. */
#if OPTION(read_only_loads)
#  define KS_BUFFER_PARAMETER(type, name) , __global type *restrict name
#else
#  define KS_BUFFER_PARAMETER(type, name) , __global type *name
#endif
#define KS_BUFFER_VALUE(type, name) , name

#define KS_ENTRY(name, bounds, cap) \
  KS_FUNC void name##_body(const KernelGlobals *kg, const Thread *thread); \
  __kernel bounds void name(const KernelParams params KS_BUFFERS(KS_BUFFER_PARAMETER)) \
  { \
    __local uint scratch[MAX_BLOCK_SIZE]; \
    const KernelGlobals globals = {params KS_BUFFERS(KS_BUFFER_VALUE)}; \
    const Thread thread = {(uint)get_global_id(0), (uint)get_local_id(0), (uint)get_local_size(0), scratch}; \
    cap; \
    name##_body(&globals, &thread); \
  } \
  KS_FUNC void name##_body(const KernelGlobals *kg, const Thread *thread)

#define KS_PLAIN_KERNEL(name) KS_ENTRY(name, , )
#define KS_KERNEL_WITHIN(name, block_size, registers) \
  KS_ENTRY(name, __attribute__((reqd_work_group_size(block_size, 1, 1))), KS_CAP_REGISTERS(registers))

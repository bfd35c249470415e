/* The common language of the kernels: OpenCL C 1.2, with its built-in functions, behind a few macros.
 * Each back end's header supplies whatever its own language lacks:
 *
 *   KS_FUNC, KS_INLINE     a function, and one that must be inlined
 *   KS_PLAIN_FUNC          a function whose inlining is left to the compiler
 *   KS_OVERLOADED          one of several functions with the same name
 *   KS_GLOBAL, KS_SHARED   the address spaces of buffers and of a block's scratch memory
 *   KS_UNROLL, KS_NO_UNROLL  hints for the loop that follows
 *   KS_PLAIN_KERNEL        an entry point, whose body sees `kg` and `thread`
 *   KS_KERNEL_WITHIN       the same, for a fixed block size and a register cap
 *   KS_HAS_WARPS           1 where `native_ballot` and `native_lane` exist
 *   KS_LOCKSTEP            1 where lanes that diverge wait for one another, and may vote at any time.
 *                          There, `active_lanes` counts the votes of just those lanes that have come the same way
 *   atomic_add_uint, atomic_compare_swap_uint  both return what was there. atomic_min_uint and atomic_max_uint return nothing
 *   block_barrier, reverse_bits, load_half4, make_float2/3/4, and for the compressed BVH byte_as_float */
#pragma once

#include "generated/options.h"
#include "hooks.h"

/* A setting from options.toml or a feature.toml: a constant in a specialised build, a run-time value in a general one.
 * One that applies to `tuning` is a constant in both, which #if can test unless it is a float. */
#define OPTION(name) KS_OPTION_##name

/* Whether the scene uses a feature, such as INSTANCES. A specialised build leaves out the rest. */
#define SCENE_HAS(feature) ((KS_SCENE_FEATURES & SCENE_##feature) != 0)

/* Entry points. One macro, such as PATH_BOUNDS, gives both bounds. */
#define KS_KERNEL(name) KS_WATCHED(name, KS_PLAIN_KERNEL(name))
#define KS_BOUNDED_KERNEL(name, bounds) KS_WATCHED(name, KS_KERNEL_WITHIN(name, bounds))

#if defined(__CUDACC_RTC__)
#  include "compat/cuda.h"
#elif defined(__OPENCL_VERSION__)
#  include "compat/opencl.h"
#else
#  include "compat/cpu.h"
#endif

/* A function that few paths reach. As a call it takes no registers from the rest, where `kg` can be passed for free. */
#if defined(KS_CUDA) && __CUDA_ARCH__ >= 700
#  define KS_RARE static __device__ __noinline__
#else
#  define KS_RARE KS_INLINE
#endif

/* For a short loop that a CPU should rather turn into SIMD. */
#if KS_LOCKSTEP
#  define KS_UNROLL_IN_LOCKSTEP KS_UNROLL
#else
#  define KS_UNROLL_IN_LOCKSTEP
#endif

#include "debug/tools.h"

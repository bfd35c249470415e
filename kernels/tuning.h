/* Turns the settings under "Kernel tuning" in options.toml into declarations. Their values for each device are there. */
#pragma once

#include "compat/compat.h"

/* For KS_BOUNDED_KERNEL: the threads in a block, and the most registers that each may use. */
#define PATH_BOUNDS OPTION(path_block_size), OPTION(path_registers)
#define RAY_BOUNDS OPTION(ray_block_size), OPTION(ray_registers)
#define SHADE_BOUNDS OPTION(shade_block_size), OPTION(shade_registers)

#if OPTION(inline_rule) == INLINE_RULE_ALWAYS
#  define KS_INTERSECT KS_INLINE
#elif OPTION(inline_rule) == INLINE_RULE_NEVER
#  define KS_INTERSECT KS_PLAIN_FUNC __attribute__((noinline))
#else
#  define KS_INTERSECT KS_PLAIN_FUNC
#endif

/* Reads a struct of the scene whose size is a multiple of 16 bytes. OpenCL's buffers are declared `restrict` instead. */
#if OPTION(read_only_loads) && defined(KS_CUDA)
#  define SCENE_LOAD(pointer) load_read_only(pointer)
#else
#  define SCENE_LOAD(pointer) (*(pointer))
#endif

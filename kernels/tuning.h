/* How the path kernel is fitted to each device. None of this changes the picture. */
#pragma once

#include "compat/compat.h"

/* Threads in a block, and on CUDA the most registers that each may use. */
#define PATH_BLOCK_SIZE 128
#define PATH_REGISTERS 80

/* Samples that a thread claims at once. Cores are slow to share a counter; a warp claims with one atomic. */
#if KS_LOCKSTEP
#  define PATH_WORK_BATCH 1
#else
#  define PATH_WORK_BATCH 16
#endif

/* How the intersection routines are declared. */
#define KS_INTERSECT KS_FUNC

/* Of a warp's 32 lanes, how many must be in a subsurface walk for the others to wait another step. */
#define WALKING_LANES 12

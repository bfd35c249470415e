/* One ray against the eight children of a wide node, in the form that suits the device.
 *
 * `node_hit_mask` returns what is left to visit. Bits 24 to 31 are inner children, the nearest highest.
 * Bits 0 to 23 are primitives, counted from the node's first. */
#pragma once

#include "bvh/ray.h"

#ifdef KS_CPU
#  include "bvh/node_simd.h"
#else
#  include "bvh/node_gpu.h"
#endif

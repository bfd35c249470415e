/* One ray against the eight children of a compressed wide node (Ylitie et al., 2017).
 *
 * `node_hit_mask` returns what is left to visit. Bits 24 to 31 are inner children, the nearest highest.
 * Bits 0 to 23 are primitives, counted from the node's first. */
#pragma once

#include "bvh/ray.h"

/* Along each axis the ray crosses grid plane q at `q * step + entry` if it enters a box there,
 * and at `q * step + exit` if it leaves. */
typedef struct {
  float3 step, entry, exit;
} GridCrossings;

KS_INLINE GridCrossings node_grid_crossings(const BvhNode *node, const TreeRay *ray)
{
  const uint e = node->exponents_and_inner_mask;
  const float3 cell = make_float3(as_float((e & 0xffu) << 23), as_float((e & 0xff00u) << 15), as_float((e & 0xff0000u) << 7));
  const float3 corner = (unpack3(node->corner) - ray->origin) * ray->inverse;

  GridCrossings grid;
  grid.step = cell * ray->inverse;
  /* Wider than any rounding here, so that no ray slips between two boxes. */
  const float3 margin = fabs(grid.step) * (1.0f / 128.0f) + fabs(corner) * 4e-7f;
  grid.entry = corner - margin;
  grid.exit = corner + margin;
  return grid;
}

#ifdef KS_CPU
#  include "bvh/node_simd.h"
#else
#  include "bvh/node_gpu.h"
#endif

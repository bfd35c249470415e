/* The box tests of bvh/node.h on a compressed node (Ylitie et al., 2017), one child after another. */
#pragma once

typedef BvhNode Node;

/* Declares a pointer to a copy, which takes a few wide loads. */
#define LOAD_NODE(name, stored) const Node name##_copy = SCENE_LOAD(stored), *name = &name##_copy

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

/* The entry and exit planes of four children along one axis, a byte each. */
KS_INLINE uint2 node_planes(const uint4 planes, const int group, const bool increasing)
{
  const uint low = group == 0 ? planes.x : planes.y;
  const uint high = group == 0 ? planes.z : planes.w;
  return increasing ? make_uint2(low, high) : make_uint2(high, low);
}

/* Floats that are not negative sort as their bits do, and integers have three-way min and max. */
KS_INLINE int node_crossing(const uint planes, const uint child, const float step, const float start)
{
  return as_int(fma(byte_as_float(planes, child), step, start));
}

KS_INLINE uint node_hit_mask(const Node *node, const TreeRay *ray, const float distance)
{
  const GridCrossings grid = node_grid_crossings(node, ray);
  /* Takes back what byte_as_float adds. */
  const float3 entry = grid.entry - 32768.0f * grid.step;
  const float3 exit = grid.exit - 32768.0f * grid.step;

  uint mask = 0;
  KS_UNROLL
  for (int group = 0; group < 2; group++) {
    /* Four children at once: an inner child's position is flipped by the octant, which sorts them. */
    const uint slots = group == 0 ? node->slots_low : node->slots_high;
    const uint is_inner = ((slots & (slots << 1)) >> 4) & 0x01010101u;
    const uint positions = (slots ^ (is_inner * ray->octant)) & 0x1f1f1f1fu;
    const uint bits = (slots >> 5) & 0x07070707u;

    const uint2 x = node_planes(node->planes_x, group, ray->octant & 4);
    const uint2 y = node_planes(node->planes_y, group, ray->octant & 2);
    const uint2 z = node_planes(node->planes_z, group, ray->octant & 1);

    KS_UNROLL
    for (uint i = 0; i < 4; i++) {
      const int enters = max(max(node_crossing(x.x, i, grid.step.x, entry.x), node_crossing(y.x, i, grid.step.y, entry.y)),
                             max(node_crossing(z.x, i, grid.step.z, entry.z), 0));
      const int leaves = min(min(node_crossing(x.y, i, grid.step.x, exit.x), node_crossing(y.y, i, grid.step.y, exit.y)),
                             min(node_crossing(z.y, i, grid.step.z, exit.z), as_int(distance)));
      if (enters <= leaves) {
        mask |= ((bits >> (8 * i)) & 0xffu) << ((positions >> (8 * i)) & 31u);
      }
    }
  }
  return mask;
}

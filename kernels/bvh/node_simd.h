/* The box tests of bvh/node.h, all eight children at once, in the compiler's portable vectors. */
#pragma once

typedef float float8 __attribute__((vector_size(32)));
typedef int int8 __attribute__((vector_size(32)));
typedef int int4 __attribute__((vector_size(16)));

KS_INLINE int8 widen_bytes(const uchar *bytes)
{
#if defined(__AVX2__) && !defined(__clang__)
  /* GCC does not find this instruction by itself. */
  typedef long long long2 __attribute__((vector_size(16)));
  typedef char char16 __attribute__((vector_size(16)));
  long long word;
  __builtin_memcpy(&word, bytes, 8);
  return __builtin_ia32_pmovzxbd256((char16)long2{word, 0});
#else
  return int8{bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5], bytes[6], bytes[7]};
#endif
}

/* Floats that are not negative sort as their bits do, and integer min and max are the quicker. */
KS_INLINE int8 node_crossings(const uint4 *planes, const bool high, const float step, const float start)
{
  return (int8)(__builtin_convertvector(widen_bytes((const uchar *)planes + 8 * high), float8) * step + start);
}

KS_INLINE int8 min(const int8 a, const int8 b) { return a < b ? a : b; }
KS_INLINE int8 max(const int8 a, const int8 b) { return a > b ? a : b; }

KS_INLINE uint node_hit_mask(const BvhNode *stored, const BvhNode *node, const TreeRay *ray, const float distance)
{
  const GridCrossings grid = node_grid_crossings(node, ray);
  const bool x = ray->octant & 4, y = ray->octant & 2, z = ray->octant & 1;

  const int8 enters = max(max(node_crossings(&stored->planes_x, !x, grid.step.x, grid.entry.x),
                              node_crossings(&stored->planes_y, !y, grid.step.y, grid.entry.y)),
                          max(node_crossings(&stored->planes_z, !z, grid.step.z, grid.entry.z), int8{}));
  const int8 leaves = min(min(node_crossings(&stored->planes_x, x, grid.step.x, grid.exit.x),
                              node_crossings(&stored->planes_y, y, grid.step.y, grid.exit.y)),
                          min(node_crossings(&stored->planes_z, z, grid.step.z, grid.exit.z), int8{} + as_int(distance)));

  /* An inner child's position is flipped by the octant, which sorts them. */
  const int8 slots = widen_bytes((const uchar *)&stored->slots_low);
  const int8 positions = (slots & 31) ^ (((slots & 24) == 24) & (int)ray->octant);
  const int8 bits = ((slots >> 5) << positions) & (enters <= leaves);

  int4 mask = __builtin_shufflevector(bits, bits, 0, 1, 2, 3) | __builtin_shufflevector(bits, bits, 4, 5, 6, 7);
  mask |= __builtin_shufflevector(mask, mask, 2, 3, 0, 1);
  mask |= __builtin_shufflevector(mask, mask, 1, 0, 3, 2);
  return mask[0];
}

/* The box tests of bvh/node.h on a plain node, all eight children at once, in the compiler's portable vectors. */
#pragma once

typedef PlainNode Node;
#define LOAD_NODE(name, stored) const Node *name = stored

typedef float float8 __attribute__((vector_size(32)));
typedef int int8 __attribute__((vector_size(32)));
typedef int int4 __attribute__((vector_size(16)));

/* Floats that are not negative sort as their bits do, and integer min and max are the quicker. */
KS_INLINE int8 min(const int8 a, const int8 b) { return a < b ? a : b; }
KS_INLINE int8 max(const int8 a, const int8 b) { return a > b ? a : b; }

/* Narrows the span in which the ray is inside each box to that between one axis's planes. */
KS_INLINE void node_clip(const float *planes, const float origin, const float inverse, int8 *enters, int8 *leaves)
{
  const uint side = as_uint(inverse) >> 31;
  *enters = max(*enters, (int8)((((const float8 *)planes)[side] - origin) * inverse));
  *leaves = min(*leaves, (int8)((((const float8 *)planes)[side ^ 1] - origin) * inverse));
}

KS_INLINE uint node_hit_mask(const Node *node, const TreeRay *ray, const float distance)
{
  int8 enters = {}, leaves = int8{} + as_int(distance);
  node_clip(node->planes, ray->origin.x, ray->inverse.x, &enters, &leaves);
  node_clip(node->planes + 16, ray->origin.y, ray->inverse.y, &enters, &leaves);
  node_clip(node->planes + 32, ray->origin.z, ray->inverse.z, &enters, &leaves);
  /* Sixteen floats further is more than any rounding here, so that no ray slips between two boxes. */
  const int8 is_hit = enters - 16 <= leaves;

  /* An inner child's position is flipped by the octant, which sorts them. */
  const int8 slots = *(const int8 *)node->slots;
  const int8 positions = (slots & 31) ^ (((slots & 24) == 24) & (int)ray->octant);
  const int8 bits = ((slots >> 5) << positions) & is_hit;

  int4 mask = __builtin_shufflevector(bits, bits, 0, 1, 2, 3) | __builtin_shufflevector(bits, bits, 4, 5, 6, 7);
  mask |= __builtin_shufflevector(mask, mask, 2, 3, 0, 1);
  mask |= __builtin_shufflevector(mask, mask, 1, 0, 3, 2);
  return mask[0];
}

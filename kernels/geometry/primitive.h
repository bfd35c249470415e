/* The one test of a ray against a primitive of the BVH. Every traversal calls it, on every device. */
#pragma once

#include "geometry/triangle.h"

/* Whether the ray hits nearer than `*distance`, which it then shortens. The ray is in the space of the primitive's tree.
 * A CPU runs this on many primitives in one instruction, for as long as it has no loop and reads only `seen`. */
KS_INLINE bool primitive_intersect(const KernelGlobals *kg, const Triangle *primitive, const TreeRay *ray, const TriangleFromRay seen,
                                   float *distance, float2 *barycentric)
{
  return triangle_intersect(seen, distance, barycentric);
}

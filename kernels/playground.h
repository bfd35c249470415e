/* The place for a first edit. Change the line below, save, and watch the picture. Some things to try:
 *
 *   return radiance * make_float3(1.0f, 0.6f, 0.3f);
 *   return splat(luminance(radiance));
 *   if (x == 10 && y == 10 && sample == 0) printf("red is %f\n", radiance.x);
 *
 * docs/kernels.md shows how to add a slider for it. */
#pragma once

#include "util/math.h"

/* Every finished sample passes through here on its way to the film. `y` counts from the top. */
KS_FUNC float3 playground(const KernelGlobals *kg, float3 radiance, const uint x, const uint y, const uint sample)
{
  return radiance;
}

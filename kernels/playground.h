/* The place for a first edit. Change the line below, save, and watch the picture. Some things to try:
 *
 *   return radiance * make_float3(1.0f, 0.6f, 0.3f);
 *   return splat(luminance(radiance));
 *   DEBUG_COUNT("Bright samples", radiance.x > 10.0f);
 *
 * docs/tutorial.md adds a slider, and debug/tools.h lists the debugging tools. */
#pragma once

#include "util/math.h"

/* Every finished sample passes through here on its way to the film. `y` counts from the top. */
KS_FUNC float3 playground(const KernelGlobals *kg, float3 radiance, const uint x, const uint y, const uint sample)
{
  return radiance;
}

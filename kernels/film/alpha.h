/* Alpha, with a transparent background or a shadow catcher: how much of a photograph behind the picture is hidden or darkened.
 * A sample says in four numbers how much of it shows, and the film sums each. */
#pragma once

#include "util/math.h"

typedef struct {
  float4 recent, earlier, half_sum; /* As in FilmPixel. */
} AlphaPixel;

KS_INLINE float4 opaque_sample(void) { return make_float4(0.0f, 0.0f, 0.0f, 0.0f); }

KS_INLINE float4 background_sample(const float transmittance) { return make_float4(transmittance, 0.0f, 0.0f, 0.0f); }

KS_INLINE float4 catcher_sample(const float shadowed, const float unshadowed) { return make_float4(0.0f, shadowed, unshadowed, 1.0f); }

KS_INLINE KS_GLOBAL AlphaPixel *alpha_pixel(const KernelGlobals *kg, const uint index)
{
  return BUFFER(film_alpha) + index;
}

/* The ratio is of the sums, since one sample's may have nothing to divide by. Alpha cannot add light, so it stops at 1. */
KS_INLINE float alpha_of(const float4 sum, const float samples)
{
  const float lit = sum.y < sum.z ? sum.y / sum.z : 1.0f;
  return saturate01((samples - sum.x - sum.w * lit) / fmax(samples, 1.0f));
}

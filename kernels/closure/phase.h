/* Henyey and Greenstein's phase function. `g` is the mean cosine of the turn that light takes. */
#pragma once

#include "sample/warp.h"
#include "util/transform.h"

/* Also the density of phase_sample. */
KS_INLINE float phase_evaluate(const float3 before, const float3 after, const float g)
{
  const float spread = fmax(1.0f + g * g - 2.0f * g * dot(before, after), 1e-6f);
  return (1.0f - g * g) / (4.0f * PI * spread * sqrt(spread));
}

KS_INLINE float3 phase_sample(const float3 before, const float g, const float2 u)
{
  const float even = 2.0f * u.x - 1.0f;
  const float cosine = fabs(g) < 1e-3f ? even : (1.0f + g * g - square((1.0f - g * g) / (1.0f + g * even))) / (2.0f * g);
  const Frame frame = frame_around(before);
  return frame_to_world(&frame, direction_at_height(clamp(cosine, -1.0f, 1.0f), u.y));
}

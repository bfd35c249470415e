/* Cloth: the "Charlie" distribution of fibres (Estevez and Kulla, 2017), with Neubelt and Pettineo's visibility. */
#pragma once

#include "util/math.h"

/* Smoother cloth shines in a rim too thin to sample. */
#define LEAST_SHEEN_ROUGHNESS 0.2f

/* For white fibres, with the light's cosine. */
KS_FUNC float sheen_reflection(const float3 v, const float3 l, const float roughness)
{
  const float sharpness = 1.0f / square(fmax(roughness, LEAST_SHEEN_ROUGHNESS));
  const float sine_squared = fmax(1.0f - square(normalize(v + l).z), 1e-10f);
  const float distribution = (2.0f + sharpness) * exp(0.5f * sharpness * log(sine_squared)) / (2.0f * PI);
  return distribution * l.z / (4.0f * (l.z + v.z - l.z * v.z));
}

/* The albedo of anisotropic GGX, in the two parts that closure/albedo.h has for the isotropic one.
 * The table runs over the roughness, the anisotropy, and the root of the view's cosine and its angle from the rougher axis. */
#pragma once

#include "closure/albedo.h"
#include "features/anisotropy/ggx.h"

#define ANISOTROPIC_SIDE 10
#define ANISOTROPIC_TABLE_SIZE (ANISOTROPIC_SIDE * ANISOTROPIC_SIDE * ANISOTROPIC_SIDE * ANISOTROPIC_SIDE)

/* glTF's two alphas. Neither is so small that floats could not evaluate the lobe. */
KS_INLINE float2 anisotropic_alpha(const float roughness, const float strength)
{
  const float across = fmax(square(roughness), 1e-3f);
  return make_float2(mix(across, 1.0f, square(strength)), across);
}

KS_INLINE float table_coordinate(const uint index, const uint stride) { return (float)(index / stride % ANISOTROPIC_SIDE) / (ANISOTROPIC_SIDE - 1); }

KS_PASS(fill_anisotropic_albedos)
{
  const uint side = ANISOTROPIC_SIDE;
  const float2 alpha = anisotropic_alpha(table_coordinate(index, 1), table_coordinate(index, side));
  const float cosine = fmax(square(table_coordinate(index, side * side)), 1e-3f), along = table_coordinate(index, side * side * side);
  const float sine = safe_sqrt(1.0f - square(cosine));
  const float3 v = make_float3(sine * along, sine * safe_sqrt(1.0f - square(along)), cosine);

  float2 total = make_float2(0.0f, 0.0f);
  for (int i = 0; i < ALBEDO_SAMPLES; i++) {
    const float turn = (float)i * 0.618034f + 0.5f;
    const float3 h = anisotropic_sample_normal(v, alpha, make_float2(((float)i + 0.5f) / ALBEDO_SAMPLES, turn - floor(turn)));
    const float3 l = reflect_about(v, h);
    const float escapes = l.z > 0.0f ? anisotropic_unshadowed(v, l, alpha) : 0.0f, grazing = schlick_weight(dot(v, h));
    total += make_float2(1.0f - grazing, grazing) * escapes;
  }
  kg->anisotropic_albedos[index] = total * (1.0f / ALBEDO_SAMPLES);
}

/* `v` is in the frame of the rougher axis. It blends the sixteen entries around the point. */
KS_FUNC float2 anisotropic_albedo(const KernelGlobals *kg, const float roughness, const float strength, const float3 v)
{
  const float point[4] = {roughness, strength, sqrt(v.z), fabs(v.x) * rsqrt(fmax(square(v.x) + square(v.y), 1e-20f))};
  float2 albedo = make_float2(0.0f, 0.0f);
  for (int corner = 0; corner < 16; corner++) {
    int index = 0;
    float weight = 1.0f;
    KS_UNROLL
    for (int axis = 3; axis >= 0; axis--) {
      const float place = saturate01(point[axis]) * (ANISOTROPIC_SIDE - 1);
      const int below = min((int)place, ANISOTROPIC_SIDE - 2), is_above = corner >> axis & 1;
      index = index * ANISOTROPIC_SIDE + below + is_above;
      weight *= is_above ? place - (float)below : 1.0f - (place - (float)below);
    }
    albedo += kg->anisotropic_albedos[index] * weight;
  }
  return albedo;
}

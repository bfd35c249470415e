/* How much light a rough surface returns after one scattering event, for energy compensation.
 * The tables are integrated on the device whenever kernels load, so they follow edits to closure/ggx.h. */
#pragma once

#include "closure/charlie.h"
#include "closure/fresnel.h"
#include "closure/ggx.h"
#include "scene/texture.h"

/* Points a side. Each table runs over roughness and the root of the view's cosine.
 * Reflection has three layers: the weights of f0 and f90, and sheen. Glass has one for each index, from outside and then inside. */
#define REFLECTION_SIDE 32
#define GLASS_SIDE 16
#define TABLE_REFLECTION (TABLE_SRGB + 256)
#define TABLE_SHEEN (TABLE_REFLECTION + 2 * REFLECTION_SIDE * REFLECTION_SIDE)
#define TABLE_GLASS (TABLE_SHEEN + REFLECTION_SIDE * REFLECTION_SIDE)
#define TABLE_END (TABLE_GLASS + 2 * GLASS_SIDE * GLASS_SIDE * GLASS_SIDE)

/* Layers are even in the root of (ior - 1) / (ior + 1), up to this value: an index of 3.6. */
#define GLASS_LAST_LAYER 0.75f
#define ALBEDO_SAMPLES 128

KS_INLINE float table_lookup(KS_GLOBAL const float *layer, const int side, const float roughness, const float cosine)
{
  const float x = saturate01(roughness) * (float)(side - 1), y = sqrt(saturate01(cosine)) * (float)(side - 1);
  const int column = min((int)x, side - 2), row = min((int)y, side - 2);
  KS_GLOBAL const float *at = layer + row * side + column;
  return mix(mix(at[0], at[1], x - (float)column), mix(at[side], at[side + 1], x - (float)column), y - (float)row);
}

/* A lobe with Schlick's Fresnel has the albedo f0 * x + f90 * y. */
KS_INLINE float2 reflection_albedo(const KernelGlobals *kg, const float roughness, const float cosine)
{
  KS_GLOBAL const float *table = kg->tables + TABLE_REFLECTION;
  return make_float2(table_lookup(table, REFLECTION_SIDE, roughness, cosine),
                     table_lookup(table + REFLECTION_SIDE * REFLECTION_SIDE, REFLECTION_SIDE, roughness, cosine));
}

KS_INLINE float sheen_albedo(const KernelGlobals *kg, const float roughness, const float cosine)
{
  return table_lookup(kg->tables + TABLE_SHEEN, REFLECTION_SIDE, roughness, cosine);
}

KS_FUNC float glass_albedo(const KernelGlobals *kg, const float roughness, const float cosine, const float eta)
{
  const float z = saturate01(sqrt(fabs(eta - 1.0f) / (eta + 1.0f)) / GLASS_LAST_LAYER) * (GLASS_SIDE - 1);
  const int layer = min((int)z, GLASS_SIDE - 2);
  KS_GLOBAL const float *table = kg->tables + TABLE_GLASS + (layer + (eta < 1.0f ? GLASS_SIDE : 0)) * GLASS_SIDE * GLASS_SIDE;
  return mix(table_lookup(table, GLASS_SIDE, roughness, cosine),
             table_lookup(table + GLASS_SIDE * GLASS_SIDE, GLASS_SIDE, roughness, cosine), z - (float)layer);
}

/* The value of kg->tables[index], from TABLE_REFLECTION on. */
KS_FUNC float albedo_table_entry(const int index)
{
  const bool glass = index >= TABLE_GLASS;
  const int side = glass ? GLASS_SIDE : REFLECTION_SIDE;
  const int cell = index - (glass ? TABLE_GLASS : TABLE_REFLECTION);
  const int layer = cell / (side * side);

  const float alpha = square((float)(cell % side) / (float)(side - 1));
  const float3 v = direction_at_height(fmax(square((float)(cell / side % side) / (float)(side - 1)), 1e-3f), 0.0f);
  const float contrast = fmax(square(GLASS_LAST_LAYER * (float)(layer % GLASS_SIDE) / (GLASS_SIDE - 1)), 1e-3f);
  const float ior = (1.0f + contrast) / (1.0f - contrast);
  const float eta = layer < GLASS_SIDE ? ior : 1.0f / ior;

  float total = 0.0f;
  for (int i = 0; i < ALBEDO_SAMPLES; i++) {
    /* A Fibonacci lattice, over the half of the azimuths that the other half mirrors. */
    const float turn = (float)i * 0.618034f + 0.5f;
    const float2 u = make_float2(((float)i + 0.5f) / ALBEDO_SAMPLES, 0.5f * (turn - floor(turn)));
    if (!glass && index >= TABLE_SHEEN) {
      total += 2.0f * PI * sheen_reflection(v, direction_at_height(u.x, u.y), sqrt(alpha));
      continue;
    }
    const float3 h = ggx_sample_normal(v, alpha, u);
    const float3 reflected = reflect_about(v, h);
    const float escapes = reflected.z > 0.0f ? ggx_unshadowed(v, reflected, alpha) : 0.0f;
    if (glass) {
      const float3 refracted = refract_about(v, h, eta);
      const float enters = refracted.z < 0.0f ? ggx_unshadowed(v, refracted, alpha) : 0.0f;
      total += mix(enters, escapes, fresnel_dielectric(dot(v, h), eta));
    }
    else {
      total += escapes * (layer == 0 ? 1.0f - schlick_weight(dot(v, h)) : schlick_weight(dot(v, h)));
    }
  }
  return total / ALBEDO_SAMPLES;
}

/* Lambert's lobe. It lies at the bottom, and gets all the light that the others have left. */
#pragma once

#include "closure/lobe.h"

KS_INLINE LobeWeight diffuse_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest)
{
  bsdf->diffuse = at->material.base_color * *rest;
  *rest = 0.0f;
  return lobe_weight(max_component(bsdf->diffuse), false);
}

KS_INLINE LobeValue diffuse_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l)
{
  const float cosine = fmax(l.z, 0.0f);
  return lobe_value(bsdf->diffuse * (cosine / PI), cosine / PI);
}

KS_INLINE LobeSample diffuse_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice)
{
  return rough_sample(sample_cosine_hemisphere(u), false, false);
}

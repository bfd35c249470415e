/* The fibres of cloth, which catch the light at the outline. They spread it so widely that it is sampled as diffuse light is. */
#pragma once

#include "closure/lobe.h"

KS_INLINE LobeWeight sheen_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest)
{
  /* At the outline the model returns more light than it gets. */
  const float albedo = sheen_albedo(kg, at->material.sheen_roughness, bsdf->view.z);
  bsdf->sheen.color = at->material.sheen_color * (*rest / fmax(albedo, 1.0f));
  bsdf->sheen.roughness = at->material.sheen_roughness;
  *rest = fmax(*rest - max_component(bsdf->sheen.color) * albedo, 0.0f);
  /* Head on it scatters little, but all of that near the horizon, where few samples go. */
  return lobe_weight(max_component(bsdf->sheen.color) * fmax(albedo, 0.1f), false);
}

KS_INLINE LobeValue sheen_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l)
{
  return l.z > 0.0f ? lobe_value(bsdf->sheen.color * sheen_reflection(bsdf->view, l, bsdf->sheen.roughness), l.z / PI) : no_value();
}

KS_INLINE LobeSample sheen_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice)
{
  return rough_sample(sample_cosine_hemisphere(u), false, false);
}

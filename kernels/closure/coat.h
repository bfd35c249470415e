/* A clear coat over the rest of a material, with a normal and a roughness of its own. */
#pragma once

#include "closure/lobe.h"

/* At an index of 1.5. */
#define COAT_F0 0.04f

KS_INLINE float coat_fresnel(const CoatLobe *coat, const float cosine) { return coat->weight * mix(COAT_F0, 1.0f, schlick_weight(cosine)); }

/* Of a rough coat. `l` is in the base's frame. */
KS_INLINE Facet coat_reflection(const CoatLobe *coat, const float3 l)
{
  const float3 in_coat = frame_to_local(&coat->frame, l);
  const Facet none = {0.0f, 0.0f, 0.0f};
  return in_coat.z > 0.0f ? ggx_reflection(coat->view, in_coat, coat->alpha) : none;
}

KS_INLINE LobeWeight coat_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest)
{
  if (at->material.coat == 0.0f) {
    return no_lobe();
  }
  CoatLobe *coat = &bsdf->coat;
  coat->weight = at->material.coat * *rest;
  coat->alpha = ggx_alpha(at->material.coat_roughness);
  coat->frame = frame_around(frame_to_local(&at->frame, at->surface.coat_normal));
  coat->view = frame_to_local(&coat->frame, bsdf->view);
  coat->view.z = fmax(coat->view.z, 1e-4f);

  const float2 parts = reflection_albedo(kg, at->material.coat_roughness, coat->view.z);
  const float albedo = coat->weight * (COAT_F0 * parts.x + parts.y);
  *rest = fmax(*rest - albedo, 0.0f);
  return lobe_weight(albedo, coat->alpha == 0.0f);
}

KS_INLINE LobeValue coat_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l)
{
  if (l.z <= 0.0f) {
    return no_value();
  }
  const Facet facet = coat_reflection(&bsdf->coat, l);
  return lobe_value(splat(coat_fresnel(&bsdf->coat, facet.cosine) * facet.pdf * facet.unshadowed), facet.pdf);
}

KS_INLINE LobeSample coat_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice)
{
  const CoatLobe *coat = &bsdf->coat;
  const float3 h = coat->alpha > 0.0f ? frame_to_world(&coat->frame, ggx_sample_normal(coat->view, coat->alpha, u)) : coat->frame.normal;
  LobeSample sample = rough_sample(reflect_about(bsdf->view, h), false, coat->alpha < SHARP_ALPHA);
  /* With its own normal it may reflect below the base's horizon, where no light sample looks. */
  if (coat->alpha == 0.0f || sample.direction.z <= 0.0f) {
    const float unshadowed = coat->alpha == 0.0f ? 1.0f : coat_reflection(coat, sample.direction).unshadowed;
    sample.has_density = false;
    sample.weight = splat(coat_fresnel(coat, dot(bsdf->view, h)) * unshadowed);
  }
  return sample;
}

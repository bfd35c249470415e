/* Glass: GGX reflection and refraction. A thin sheet lets the light through without bending it. */
#pragma once

#include "closure/lobe.h"

KS_INLINE bool glass_is_smooth(const KernelGlobals *kg, const Bsdf *bsdf) { return !SCENE_HAS(ROUGH_GLASS) || bsdf->alpha == 0.0f; }

KS_INLINE float3 mirror_through_surface(const float3 d) { return make_float3(d.x, d.y, -d.z); }

KS_INLINE float3 bare_glass_fresnel(const KernelGlobals *kg, const GlassLobe *glass, const float cosine)
{
  const float plain = fresnel_dielectric(cosine, glass->eta);
  if (!SCENE_HAS(GLASS_SPECULAR) || plain == 1.0f) {
    return splat(plain);
  }
  /* As on an opaque surface, the colour tints the head-on reflection and fades towards the outline. */
  const float f0 = square((glass->eta - 1.0f) / (glass->eta + 1.0f));
  const float3 head_on = fmin(glass->specular_color * f0, splat(1.0f));
  return mix(head_on, splat(1.0f), saturate01((plain - f0) / (1.0f - f0))) * glass->specular;
}

/* A facet of the glass is lit at this `cosine`, and would reflect `*reflectance`. */
HOOK(void, glass_fresnel, (const KernelGlobals *kg, const Bsdf *bsdf, const float cosine, float3 *reflectance))

/* What a facet reflects. The rest of the brightest channel passes through. */
KS_INLINE float3 glass_fresnel(const KernelGlobals *kg, const Bsdf *bsdf, const float cosine)
{
  float3 reflectance = bare_glass_fresnel(kg, &bsdf->glass, cosine);
  RUN_HOOKS(glass_fresnel, (kg, bsdf, cosine, &reflectance))
  return reflectance;
}

KS_INLINE LobeWeight glass_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest)
{
  const SurfaceMaterial *material = &at->material;
  GlassLobe *glass = &bsdf->glass;
  glass->share = glass->scale = *rest * (1.0f - material->metallic) * material->transmission;
  /* At an index of exactly 1 every facet refracts the same way, and the density has no finite value. */
  glass->eta = at->eta < 1.0f ? fmin(at->eta, 1.0f / 1.002f) : fmax(at->eta, 1.002f);
  glass->tint = material->base_color;
  glass->specular = material->specular;
  glass->specular_color = material->specular_color;
  glass->thin = material->thin;
  if (!glass_is_smooth(kg, bsdf) && glass->share > 0.0f) {
    const float2 as_a_sheet = reflection_albedo(kg, material->roughness, bsdf->view.z);
    glass->scale /= glass->thin ? as_a_sheet.x + as_a_sheet.y : glass_albedo(kg, material->roughness, bsdf->view.z, glass->eta);
  }
  *rest -= glass->share;
  return lobe_weight(glass->share, glass_is_smooth(kg, bsdf));
}

KS_INLINE LobeValue glass_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l)
{
  const GlassLobe *glass = &bsdf->glass;
  const bool transmits = l.z < 0.0f;
  const Facet facet = transmits && !glass->thin ? ggx_refraction(bsdf->view, l, bsdf->alpha, glass->eta) :
                                                  ggx_reflection(bsdf->view, make_float3(l.x, l.y, fabs(l.z)), bsdf->alpha);
  if (transmits && !(facet.pdf > 0.0f)) {
    return no_value();
  }
  const float3 reflected = glass_fresnel(kg, bsdf, facet.cosine);
  const float chance = transmits ? 1.0f - max_component(reflected) : max_component(reflected);
  return lobe_value((transmits ? glass->tint * chance : reflected) * (glass->scale * facet.pdf * facet.unshadowed), facet.pdf * chance);
}

KS_INLINE LobeSample glass_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice)
{
  const GlassLobe *glass = &bsdf->glass;
  const bool is_smooth = glass_is_smooth(kg, bsdf);
  const float3 h = is_smooth ? make_float3(0.0f, 0.0f, 1.0f) : ggx_sample_normal(bsdf->view, bsdf->alpha, u);
  const float3 reflected = glass_fresnel(kg, bsdf, dot(bsdf->view, h));
  const bool transmits = u_choice >= max_component(reflected);

  float3 direction = reflect_about(bsdf->view, h);
  if (transmits) {
    direction = glass->thin ? mirror_through_surface(direction) : refract_about(bsdf->view, h, glass->eta);
  }
  if (!is_smooth) {
    return rough_sample(direction, transmits, bsdf->alpha < SHARP_ALPHA);
  }
  const bool may_be_tinted = SCENE_HAS(GLASS_SPECULAR) || HOOK_IS_USED(glass_fresnel);
  const float3 reflection_tint = may_be_tinted ? reflected * (1.0f / max_component(reflected)) : splat(1.0f);
  return smooth_sample(direction, transmits, (transmits ? glass->tint : reflection_tint) * glass->scale);
}

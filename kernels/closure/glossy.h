/* Metal, and the shine on an opaque dielectric: GGX reflection, with the energy that single scattering loses put back. */
#pragma once

#include "closure/lobe.h"

/* The lobe's two parts, as its setup works them out. */
typedef struct {
  float single_scattering;      /* The share of the light that leaves a white lobe after meeting one facet. */
  float3 dielectric, conductor; /* What each part's Fresnel factor is multiplied by. */
  float3 dielectric_albedo, conductor_albedo;
} GlossyParts;

/* The lobe's albedo is its head-on reflectance times x, plus its grazing one times y. */
HOOK(void, glossy_albedo, (const KernelGlobals *kg, const Bsdf *bsdf, const ShadingPoint *at, float2 *albedo))

/* The parts are known, and the base will get the light that the dielectric does not reflect. */
HOOK(void, glossy_parts, (const KernelGlobals *kg, Bsdf *bsdf, GlossyParts *parts))

/* A facet is lit at this `cosine`, and would reflect `*reflectance`. */
HOOK(void, glossy_fresnel, (const KernelGlobals *kg, const Bsdf *bsdf, const float cosine, float3 *reflectance))

KS_INLINE float3 glossy_fresnel(const KernelGlobals *kg, const Bsdf *bsdf, const float cosine)
{
  float3 reflectance = mix(bsdf->glossy.head_on, bsdf->glossy.grazing, schlick_weight(cosine));
  RUN_HOOKS(glossy_fresnel, (kg, bsdf, cosine, &reflectance))
  return reflectance;
}

/* Light that a facet sends into another facet scatters again, tinted each time by the mean Fresnel factor. */
KS_INLINE float3 multiple_scattering_gain(const float3 f0, const float single_scattering)
{
  const float3 mean_fresnel = mix(f0, splat(1.0f), 1.0f / 21.0f);
  return 1.0f / (1.0f - mean_fresnel * (1.0f - single_scattering));
}

KS_INLINE float3 dielectric_f0(const SurfaceMaterial *material)
{
  return fmin(material->specular_color * square((material->ior - 1.0f) / (material->ior + 1.0f)), splat(1.0f));
}

KS_INLINE LobeWeight glossy_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest)
{
  const SurfaceMaterial *material = &at->material;
  /* Metal covers glass too, so its share is of the light that came before the glass took its own. */
  const float metal = (*rest + bsdf->glass.share) * material->metallic, opaque = fmax(*rest - metal, 0.0f);
  float2 albedo = make_float2(1.0f - schlick_weight(bsdf->view.z), schlick_weight(bsdf->view.z));
  if (bsdf->alpha > 0.0f) {
    albedo = reflection_albedo(kg, material->roughness, bsdf->view.z);
  }
  RUN_HOOKS(glossy_albedo, (kg, bsdf, at, &albedo))

  const float3 f0 = dielectric_f0(material);
  GlossyParts parts;
  parts.single_scattering = albedo.x + albedo.y;
  parts.dielectric = multiple_scattering_gain(f0, parts.single_scattering) * (opaque * material->specular);
  parts.conductor = multiple_scattering_gain(material->base_color, parts.single_scattering) * metal;
  parts.dielectric_albedo = parts.dielectric * (f0 * albedo.x + albedo.y);
  parts.conductor_albedo = parts.conductor * (material->base_color * albedo.x + albedo.y);
  RUN_HOOKS(glossy_parts, (kg, bsdf, &parts))

  bsdf->glossy.head_on = parts.dielectric * f0 + parts.conductor * material->base_color;
  bsdf->glossy.grazing = parts.dielectric + parts.conductor;
  *rest = fmax(opaque - max_component(parts.dielectric_albedo), 0.0f);
  return lobe_weight(max_component(parts.dielectric_albedo + parts.conductor_albedo), bsdf->alpha == 0.0f);
}

KS_INLINE LobeValue glossy_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l)
{
  if (l.z <= 0.0f) {
    return no_value();
  }
  const Facet facet = ggx_reflection(bsdf->view, l, bsdf->alpha);
  return lobe_value(glossy_fresnel(kg, bsdf, facet.cosine) * (facet.pdf * facet.unshadowed), facet.pdf);
}

KS_INLINE LobeSample glossy_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice)
{
  if (bsdf->alpha == 0.0f) {
    return smooth_sample(reflect_about(bsdf->view, make_float3(0.0f, 0.0f, 1.0f)), false, glossy_fresnel(kg, bsdf, bsdf->view.z));
  }
  return rough_sample(reflect_about(bsdf->view, ggx_sample_normal(bsdf->view, bsdf->alpha, u)), false, bsdf->alpha < SHARP_ALPHA);
}

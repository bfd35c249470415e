/* Anisotropic reflection, as on brushed metal. Where a material has it, this lobe takes the place of the glossy one,
 * and keeps that one's reflectance. Glass and the clear coat stay isotropic. */
#pragma once

#include "closure/bsdf.h"
#include "features/anisotropy/albedo.h"

KS_INLINE float3 into_axis_frame(const AnisotropicLobe *lobe, const float3 w)
{
  return make_float3(lobe->axis.x * w.x + lobe->axis.y * w.y, lobe->axis.x * w.y - lobe->axis.y * w.x, w.z);
}

KS_INLINE float3 out_of_axis_frame(const AnisotropicLobe *lobe, const float3 w)
{
  return make_float3(lobe->axis.x * w.x - lobe->axis.y * w.y, lobe->axis.y * w.x + lobe->axis.x * w.y, w.z);
}

KS_INLINE void anisotropy_on_bsdf(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at)
{
  const Surface *surface = &at->surface;
  const float strength = PARAMETER(surface, anisotropy), angle = PARAMETER(surface, anisotropy_rotation);
  if (strength == 0.0f) {
    return;
  }
  const uint map = PARAMETER_TEXTURE(surface, anisotropy_map);
  const float4 texel = PARAMETER(surface, anisotropy_map);
  const float2 mapped = map == NONE ? make_float2(1.0f, 0.0f) : make_float2(texel.x, texel.y) * 2.0f - 1.0f;
  const float2 turned = make_float2(mapped.x * cos(angle) - mapped.y * sin(angle), mapped.x * sin(angle) + mapped.y * cos(angle));

  const bool has_second_uvs = map != NONE && kg->textures[map].uv_set != 0;
  Frame tangents = has_second_uvs ? face_tangents(kg, surface, map, surface->normal) : surface_tangents(kg, surface);
  /* A mesh with no texture coordinates is brushed around the vertical, as if on a lathe. */
  if (is_black(tangents.tangent)) {
    tangents.tangent = normalize_or(cross(make_float3(0.0f, 1.0f, 0.0f), surface->normal), make_float3(1.0f, 0.0f, 0.0f));
    tangents.bitangent = cross(surface->normal, tangents.tangent);
  }
  const float3 in_frame = frame_to_local(&at->frame, tangents.tangent * turned.x + tangents.bitangent * turned.y);
  const float3 axis = normalize_or(make_float3(in_frame.x, in_frame.y, 0.0f), make_float3(1.0f, 0.0f, 0.0f));
  bsdf->anisotropy.strength = strength * texel.z;
  bsdf->anisotropy.axis = make_float2(axis.x, axis.y);
  bsdf->anisotropy.alpha = anisotropic_alpha(at->material.roughness, bsdf->anisotropy.strength);
}

/* A rougher lobe loses more light between its facets, and the glossy lobe's setup must put that much back. */
KS_INLINE void anisotropy_on_glossy_albedo(const KernelGlobals *kg, const Bsdf *bsdf, const ShadingPoint *at, float2 *albedo)
{
  const AnisotropicLobe *lobe = &bsdf->anisotropy;
  if (lobe->strength > 0.0f) {
    *albedo = anisotropic_albedo(kg, at->material.roughness, lobe->strength, into_axis_frame(lobe, bsdf->view));
  }
}

KS_INLINE LobeWeight anisotropic_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest)
{
  return bsdf->anisotropy.strength > 0.0f ? lobe_weight(replace_lobe(bsdf, LOBE_GLOSSY), false) : no_lobe();
}

KS_INLINE LobeValue anisotropic_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l)
{
  if (l.z <= 0.0f) {
    return no_value();
  }
  const AnisotropicLobe *lobe = &bsdf->anisotropy;
  const Facet facet = anisotropic_reflection(into_axis_frame(lobe, bsdf->view), into_axis_frame(lobe, l), lobe->alpha);
  return lobe_value(glossy_fresnel(kg, bsdf, facet.cosine) * (facet.pdf * facet.unshadowed), facet.pdf);
}

KS_INLINE LobeSample anisotropic_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice)
{
  const AnisotropicLobe *lobe = &bsdf->anisotropy;
  const float3 h = out_of_axis_frame(lobe, anisotropic_sample_normal(into_axis_frame(lobe, bsdf->view), lobe->alpha, u));
  return rough_sample(reflect_about(bsdf->view, h), false, lobe->alpha.y < SHARP_ALPHA);
}

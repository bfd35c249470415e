/* Iridescence: a thin film changes what each facet of the glossy lobe and of the glass reflects. */
#pragma once

#include "closure/bsdf.h"
#include "features/iridescence/airy.h"

/* The albedo of a rough film is a mean over this many facets. */
#define FILM_ALBEDO_FACETS 8

KS_INLINE void iridescence_on_bsdf(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at)
{
  const Surface *surface = &at->surface;
  ThinFilm *film = &bsdf->iridescence;
  film->thickness = mix(PARAMETER(surface, least_film_thickness), PARAMETER(surface, film_thickness), PARAMETER(surface, film_thickness_map).y);
  film->share = film->thickness > 0.0f ? PARAMETER(surface, iridescence) : 0.0f;
  film->ior = PARAMETER(surface, film_ior);
  film->dielectric_f0 = dielectric_f0(&at->material);
  film->conductor_f0 = at->material.base_color;
}

KS_INLINE float3 film_on_base(const ThinFilm *film, const float3 base_f0, const float cosine)
{
  return thin_film_reflectance(cosine, film->ior, film->thickness, base_f0);
}

/* The mean of its reflectance over the facets that send light out. */
KS_FUNC float3 mean_film_on_base(const Bsdf *bsdf, const float3 base_f0)
{
  const int facets = bsdf->alpha > 0.0f ? FILM_ALBEDO_FACETS : 1;
  float4 total = make_float4(0.0f, 0.0f, 0.0f, 1e-20f);
  KS_NO_UNROLL
  for (int i = 0; i < facets; i++) {
    /* The view is turned into the xz plane, so half of the azimuths mirror the other half. */
    const float3 v = direction_at_height(bsdf->view.z, 0.0f);
    const float turn = (float)i * 0.618034f + 0.5f;
    const float3 h = ggx_sample_normal(v, bsdf->alpha, make_float2(((float)i + 0.5f) / (float)facets, 0.5f * (turn - floor(turn))));
    const float3 l = reflect_about(v, h);
    const float escapes = l.z > 0.0f ? ggx_unshadowed(v, l, bsdf->alpha) : 0.0f;
    total += with_w(film_on_base(&bsdf->iridescence, base_f0, dot(v, h)), 1.0f) * escapes;
  }
  return xyz(total) * (1.0f / total.w);
}

/* The film returns more or less light than the bare surface, so the base gets less or more. */
KS_INLINE void iridescence_on_glossy_parts(const KernelGlobals *kg, Bsdf *bsdf, GlossyParts *parts)
{
  ThinFilm *film = &bsdf->iridescence;
  film->dielectric = parts->dielectric;
  film->conductor = parts->conductor;
  if (film->share > 0.0f && !is_black(parts->dielectric)) {
    const float3 albedo = parts->dielectric * mean_film_on_base(bsdf, film->dielectric_f0) * parts->single_scattering;
    parts->dielectric_albedo = mix(parts->dielectric_albedo, albedo, film->share);
  }
  /* This albedo only decides how often the lobe is sampled, which must not be never for a black metal under a bright film. */
  parts->conductor_albedo = fmax(parts->conductor_albedo, parts->conductor * (0.25f * film->share));
}

KS_INLINE void iridescence_on_glossy_fresnel(const KernelGlobals *kg, const Bsdf *bsdf, const float cosine, float3 *reflectance)
{
  const ThinFilm *film = &bsdf->iridescence;
  if (film->share > 0.0f) {
    float3 of_the_film = splat(0.0f);
    KS_NO_UNROLL
    for (int is_metal = 0; is_metal < 2; is_metal++) {
      const float3 scale = is_metal ? film->conductor : film->dielectric;
      if (!is_black(scale)) {
        of_the_film += scale * film_on_base(film, is_metal ? film->conductor_f0 : film->dielectric_f0, cosine);
      }
    }
    *reflectance = mix(*reflectance, of_the_film, film->share);
  }
}

/* A film reflects as much from within the glass as it does from outside, along the same path. */
KS_INLINE void iridescence_on_glass_fresnel(const KernelGlobals *kg, const Bsdf *bsdf, const float cosine, float3 *reflectance)
{
  const ThinFilm *film = &bsdf->iridescence;
  const float outer_cosine = bsdf->glass.eta < 1.0f ? refracted_cosine(cosine, bsdf->glass.eta) : cosine;
  if (film->share > 0.0f && outer_cosine > 0.0f) {
    *reflectance = mix(*reflectance, film_on_base(film, film->dielectric_f0, outer_cosine) * bsdf->glass.specular, film->share);
  }
}

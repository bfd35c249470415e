/* glTF's material as four lobes, with the energy that single scattering loses put back.
 * Sheen belongs to the diffuse lobe, and a clear coat to the glossy one.
 * Directions are in the shading normal's frame, and values include the light's cosine. */
#pragma once

#include "closure/coat.h"
#include "scene/material.h"

enum { LOBE_DIFFUSE, LOBE_GLOSSY, LOBE_GLASS, LOBE_SUBSURFACE };

typedef struct {
  float3 view;
  float alpha; /* 0 for a smooth surface. */

  float3 diffuse;
  float3 head_on, grazing; /* The glossy lobe's reflectance: metal and dielectric share one lobe. */
  float glass, eta;
  float3 glass_tint;
  float glass_specular; /* These two scale and tint what the glass reflects. */
  float3 glass_specular_color;
  bool thin;
  float subsurface;
  float3 sheen;
  float sheen_roughness;
  Coat coat;
  float coat_share; /* Of the glossy lobe's samples. */

  /* Samples that each lobe expects: its probability on a plain path, its count on a branched one. */
  float4 effort;
} Bsdf;

typedef struct {
  float3 value;
  float pdf;      /* Of all lobes together, each weighted by its effort. */
  float kind_pdf; /* Of the lobes that `value` holds. */
} Scattering;

typedef struct {
  float3 direction;
  float3 weight; /* Black if the sample failed. */
  float pdf;     /* 0 for a smooth lobe, which no light sample can reach. */
  uint kind;     /* RAY_DIFFUSE, RAY_GLOSSY or RAY_TRANSMISSION. */
  bool is_sharp;    /* The lobe is a mirror, or nearly one. */
} BsdfSample;

/* A lobe counts as sharp below this alpha, which is a roughness of 0.3. */
#define SHARP_ALPHA 0.09f

/* Light that a facet sends into another facet scatters again, tinted each time by the mean Fresnel factor. */
KS_INLINE float3 multiple_scattering_gain(const float3 f0, const float single_scattering)
{
  const float3 mean_fresnel = mix(f0, splat(1.0f), 1.0f / 21.0f);
  return 1.0f / (1.0f - mean_fresnel * (1.0f - single_scattering));
}

/* Sets the coat and the sheen up. Returns the share of the light that they let through. */
KS_INLINE float bsdf_add_layers(const KernelGlobals *kg, Bsdf *bsdf, const Look *look, const float3 coat_normal)
{
  float through = 1.0f;
  bsdf->coat.albedo = 0.0f;
  bsdf->sheen = splat(0.0f);
  bsdf->sheen_roughness = look->sheen_roughness;
  if (SCENE_HAS(COAT) && look->coat > 0.0f) {
    bsdf->coat = coat_create(kg, look->coat, look->coat_roughness, coat_normal, bsdf->view);
    through -= bsdf->coat.albedo;
  }
  if (SCENE_HAS(SHEEN)) {
    /* At the outline the model returns more than it gets. */
    const float albedo = sheen_albedo(kg, look->sheen_roughness, bsdf->view.z);
    bsdf->sheen = look->sheen_color * (through / fmax(albedo, 1.0f));
    through -= max_component(bsdf->sheen) * albedo;
  }
  return fmax(through, 0.0f);
}

/* `eta` is the index of refraction on the far side, over that on the viewer's. */
KS_INLINE Bsdf bsdf_create(const KernelGlobals *kg, const Look *look, const float3 view, const float3 coat_normal, const float eta)
{
  Bsdf bsdf;
  bsdf.view = view;
  const float below = bsdf_add_layers(kg, &bsdf, look, coat_normal);
  const float metal = SCENE_HAS(GLOSSY) ? below * look->metallic : 0.0f;
  const float glass = SCENE_HAS(GLASS) ? (below - metal) * look->transmission : 0.0f;
  const float opaque = fmax(below - metal - glass, 0.0f);

  bsdf.alpha = ggx_alpha(look->roughness);
  bsdf.head_on = bsdf.grazing = splat(0.0f);
  bsdf.glass = glass;
  bsdf.glass_tint = look->base_color;
  bsdf.thin = look->thin;
  /* At an index of exactly 1 every facet refracts the same way, and the density has no finite value. */
  bsdf.eta = eta < 1.0f ? fmin(eta, 1.0f / 1.002f) : fmax(eta, 1.002f);
  bsdf.glass_specular = look->specular;
  bsdf.glass_specular_color = look->specular_color;

  float2 albedo = make_float2(1.0f - schlick_weight(view.z), schlick_weight(view.z));
  if ((SCENE_HAS(GLOSSY) || SCENE_HAS(GLASS)) && bsdf.alpha > 0.0f) {
    albedo = reflection_albedo(kg, look->roughness, view.z);
    if (SCENE_HAS(ROUGH_GLASS) && glass > 0.0f) {
      bsdf.glass /= look->thin ? albedo.x + albedo.y : glass_albedo(kg, look->roughness, view.z, bsdf.eta);
    }
  }

  /* The base gets what its own surface does not reflect. */
  float base = opaque;
  if (SCENE_HAS(GLOSSY)) {
    const float3 f0 = fmin(look->specular_color * square((look->ior - 1.0f) / (look->ior + 1.0f)), splat(1.0f));
    const float3 dielectric = multiple_scattering_gain(f0, albedo.x + albedo.y) * (opaque * look->specular);
    const float3 conductor = multiple_scattering_gain(look->base_color, albedo.x + albedo.y) * metal;
    bsdf.head_on = dielectric * f0 + conductor * look->base_color;
    bsdf.grazing = dielectric + conductor;
    base = fmax(base - max_component(dielectric * (f0 * albedo.x + albedo.y)), 0.0f);
  }
  bsdf.diffuse = look->base_color * (base * (1.0f - look->subsurface));
  bsdf.subsurface = base * look->subsurface;

  const float sheen = SCENE_HAS(SHEEN) ? fmax(1.0f - below - bsdf.coat.albedo, 0.1f * max_component(bsdf.sheen)) : 0.0f;
  const float glossy = SCENE_HAS(GLOSSY) ? max_component(bsdf.head_on * albedo.x + bsdf.grazing * albedo.y) + bsdf.coat.albedo : 0.0f;
  const float4 brightness = make_float4(max_component(bsdf.diffuse) + sheen, glossy, glass, bsdf.subsurface);
  bsdf.coat_share = SCENE_HAS(COAT) ? bsdf.coat.albedo / fmax(glossy, 1e-20f) : 0.0f;
  bsdf.effort = brightness * (1.0f / fmax(sum_of_four(brightness), 1e-20f));
  return bsdf;
}

KS_INLINE bool bsdf_is_black(const Bsdf *bsdf) { return sum_of_four(bsdf->effort) == 0.0f; }

KS_INLINE bool has_rough_coat(const Bsdf *bsdf) { return bsdf->coat_share > 0.0f && bsdf->coat.alpha > 0.0f; }

/* Whether a light sample can contribute at all. */
KS_INLINE bool bsdf_takes_light(const Bsdf *bsdf)
{
  return bsdf->effort.x > 0.0f || (bsdf->alpha > 0.0f && bsdf->effort.y + bsdf->effort.z > 0.0f) || has_rough_coat(bsdf);
}

KS_INLINE float base_glossy_effort(const Bsdf *bsdf) { return bsdf->effort.y * (1.0f - bsdf->coat_share); }

KS_INLINE float3 bsdf_glossy_fresnel(const Bsdf *bsdf, const float cosine)
{
  return mix(bsdf->head_on, bsdf->grazing, schlick_weight(cosine));
}

/* What a facet of the glass reflects. The rest of the brightest channel passes through. */
KS_INLINE float3 bsdf_glass_fresnel(const KernelGlobals *kg, const Bsdf *bsdf, const float cosine)
{
  const float plain = fresnel_dielectric(cosine, bsdf->eta);
  if (!SCENE_HAS(GLASS_SPECULAR) || plain == 1.0f) {
    return splat(plain);
  }
  /* As on an opaque surface, the colour tints the head-on reflection and fades towards the outline. */
  const float f0 = square((bsdf->eta - 1.0f) / (bsdf->eta + 1.0f));
  const float3 head_on = fmin(bsdf->glass_specular_color * f0, splat(1.0f));
  return mix(head_on, splat(1.0f), saturate01((plain - f0) / (1.0f - f0))) * bsdf->glass_specular;
}

KS_INLINE float3 mirror_through_surface(const float3 d) { return make_float3(d.x, d.y, -d.z); }

KS_INLINE void scattering_add(Scattering *total, const bool is_wanted, const float3 value, const float pdf)
{
  total->pdf += pdf;
  if (is_wanted) {
    total->value += value;
    total->kind_pdf += pdf;
  }
}

/* Every lobe but the smooth ones and the subsurface, for light from `l`.
 * Where objects hide from some kinds of ray, the value is that of the lobes which send `kinds`. */
KS_INLINE Scattering bsdf_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l, const uint kinds)
{
  const bool has_glass = SCENE_HAS(ROUGH_GLASS) && bsdf->glass > 0.0f;
  const uint wanted = SCENE_HAS(LOBE_VISIBILITY) ? kinds : RAY_ANY;
  Scattering total = {splat(0.0f), 0.0f, 0.0f};

  if (l.z > 0.0f) {
    scattering_add(&total, wanted & RAY_DIFFUSE, bsdf->diffuse * (l.z / PI), bsdf->effort.x * (l.z / PI));
    if (SCENE_HAS(SHEEN)) {
      scattering_add(&total, wanted & RAY_DIFFUSE, bsdf->sheen * sheen_reflection(bsdf->view, l, bsdf->sheen_roughness), 0.0f);
    }
    if (has_rough_coat(bsdf)) {
      const Facet facet = coat_reflection(&bsdf->coat, l);
      scattering_add(&total, wanted & RAY_GLOSSY, splat(coat_fresnel(&bsdf->coat, facet.cosine) * facet.pdf * facet.unshadowed),
                     bsdf->effort.y * bsdf->coat_share * facet.pdf);
    }
    if ((SCENE_HAS(GLOSSY) || has_glass) && bsdf->alpha > 0.0f) {
      const Facet facet = ggx_reflection(bsdf->view, l, bsdf->alpha);
      const float3 reflected = has_glass ? bsdf_glass_fresnel(kg, bsdf, facet.cosine) : splat(0.0f);
      const float3 value = (bsdf_glossy_fresnel(bsdf, facet.cosine) + bsdf->glass * reflected) * (facet.pdf * facet.unshadowed);
      scattering_add(&total, wanted & RAY_GLOSSY, value, (base_glossy_effort(bsdf) + bsdf->effort.z * max_component(reflected)) * facet.pdf);
    }
  }
  else if (has_glass && bsdf->alpha > 0.0f && l.z < 0.0f) {
    const Facet facet = bsdf->thin ? ggx_reflection(bsdf->view, mirror_through_surface(l), bsdf->alpha) :
                                     ggx_refraction(bsdf->view, l, bsdf->alpha, bsdf->eta);
    if (facet.pdf > 0.0f) {
      const float pdf = facet.pdf * (1.0f - max_component(bsdf_glass_fresnel(kg, bsdf, facet.cosine)));
      scattering_add(&total, wanted & RAY_TRANSMISSION, bsdf->glass_tint * (bsdf->glass * pdf * facet.unshadowed),
                     bsdf->effort.z * pdf);
    }
  }
  return total;
}

/* Draws a direction from one of the three surface lobes. `u_choice` decides between coat and base,
 * and between reflection and refraction. */
KS_INLINE BsdfSample bsdf_sample(const KernelGlobals *kg, const Bsdf *bsdf, const uint lobe, const float2 u, const float u_choice)
{
  BsdfSample sample = {splat(0.0f), splat(0.0f), 0.0f, RAY_DIFFUSE, false};

  if (lobe == LOBE_DIFFUSE || !(SCENE_HAS(GLOSSY) || SCENE_HAS(GLASS))) {
    sample.direction = sample_cosine_hemisphere(u);
  }
  else if (SCENE_HAS(COAT) && lobe == LOBE_GLOSSY && u_choice < bsdf->coat_share) {
    sample.kind = RAY_GLOSSY;
    sample.is_sharp = bsdf->coat.alpha < SHARP_ALPHA;
    const float3 h = coat_sample_normal(&bsdf->coat, u);
    sample.direction = reflect_about(bsdf->view, h);
    /* The coat has a normal of its own, and may reflect below the base's horizon, where no light sample looks. */
    if (bsdf->coat.alpha == 0.0f || sample.direction.z <= 0.0f) {
      const float unshadowed = bsdf->coat.alpha == 0.0f ? 1.0f : coat_reflection(&bsdf->coat, sample.direction).unshadowed;
      sample.weight = splat(coat_fresnel(&bsdf->coat, dot(bsdf->view, h)) * unshadowed / (bsdf->effort.y * bsdf->coat_share));
      return sample;
    }
  }
  else {
    const float3 h = bsdf->alpha > 0.0f ? ggx_sample_normal(bsdf->view, bsdf->alpha, u) : make_float3(0.0f, 0.0f, 1.0f);
    const bool is_glass = SCENE_HAS(GLASS) && lobe == LOBE_GLASS;
    const float3 reflected = is_glass ? bsdf_glass_fresnel(kg, bsdf, dot(bsdf->view, h)) : splat(1.0f);
    const bool transmits = is_glass && u_choice >= max_component(reflected);

    sample.is_sharp = bsdf->alpha < SHARP_ALPHA;
    sample.kind = transmits ? RAY_TRANSMISSION : RAY_GLOSSY;
    sample.direction = reflect_about(bsdf->view, h);
    if (transmits) {
      sample.direction = bsdf->thin ? mirror_through_surface(sample.direction) : refract_about(bsdf->view, h, bsdf->eta);
    }
    if (transmits != (sample.direction.z < 0.0f)) {
      return sample;
    }
    if (bsdf->alpha == 0.0f) {
      const float3 reflection_tint = SCENE_HAS(GLASS_SPECULAR) ? reflected * (1.0f / max_component(reflected)) : splat(1.0f);
      sample.weight = is_glass ? (transmits ? bsdf->glass_tint : reflection_tint) * (bsdf->glass / bsdf->effort.z) :
                                 bsdf_glossy_fresnel(bsdf, bsdf->view.z) * (1.0f / base_glossy_effort(bsdf));
      return sample;
    }
  }

  const Scattering scattering = bsdf_evaluate(kg, bsdf, sample.direction, sample.kind);
  if (scattering.kind_pdf != 0.0f) {
    sample.weight = scattering.value * (1.0f / scattering.kind_pdf);
    sample.pdf = scattering.pdf;
  }
  return sample;
}

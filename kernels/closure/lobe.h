/* What a lobe is. material.toml lists the core's, a feature.toml lists its own, and each defines three functions:
 *
 *   NAME_lobe_setup     takes its share of the light from `*rest`, which is what the layers above it have let through.
 *                       It stores what it needs in `bsdf`, and returns about how much of the light it scatters
 *   NAME_lobe_evaluate  gives its value and its density for light from `l`. It is not called for a smooth lobe
 *   NAME_lobe_sample    draws a direction from `u`. `u_choice` is one more uniform number
 *
 * Directions are in the shading normal's frame and point away from the surface. Values include the light's cosine. */
#pragma once

#include "closure/albedo.h"
#include "scene/material.h"

/* A point that is about to scatter light. */
typedef struct {
  Surface surface;
  SurfaceMaterial material;
  Frame frame; /* Around the shading normal. */
  float eta;   /* The index of refraction on the far side, over that on the viewer's. */
} ShadingPoint;

typedef struct {
  float weight;
  float alpha; /* 0 for a smooth coat. */
  Frame frame; /* Within that of the base. */
  float3 view; /* In its own frame. */
} CoatLobe;

typedef struct {
  float3 color;
  float roughness;
} SheenLobe;

typedef struct {
  float share; /* Of the light that reaches the surface. */
  float scale; /* The same, with the energy that single scattering loses put back. */
  float eta;
  float3 tint;
  float specular; /* These two scale and tint what it reflects. */
  float3 specular_color;
  bool thin;
} GlassLobe;

/* Metal and the surface of a dielectric share one lobe, which blends between two reflectances. */
typedef struct {
  float3 head_on, grazing;
} GlossyLobe;

typedef struct {
  float3 view;
  float alpha; /* Of the glossy and the glass lobe. It is 0 for a smooth surface. */

  /* The samples that each lobe expects: its probability on a plain path, and its count on a branched one. */
  float selection_weights[LOBE_COUNT];
  bool is_rough[LOBE_COUNT]; /* It is there, and a light sample can reach it. */

  CoatLobe coat;
  SheenLobe sheen;
  GlassLobe glass;
  GlossyLobe glossy;
  float3 diffuse;
  FEATURE_FIELDS(bsdf)
} Bsdf;

/* A lobe's kind says which rays it sends, and how many branches it gets. */
enum { KIND_DIFFUSE, KIND_GLOSSY, KIND_TRANSMISSION, KIND_SUBSURFACE };

typedef struct {
  float albedo; /* It only decides how often the lobe is sampled. */
  bool is_smooth;
} LobeWeight;

typedef struct {
  float3 value;
  float pdf;
} LobeValue;

typedef struct {
  float3 direction;
  bool transmits;
  bool is_sharp;    /* The lobe is a mirror, or nearly one. */
  bool has_density; /* If so, the lobes are evaluated for the direction. */
  float3 weight;    /* If not, this is the value over the density. */
} LobeSample;

/* A lobe counts as sharp below this alpha, which is a roughness of 0.3. */
#define SHARP_ALPHA 0.09f

KS_INLINE LobeWeight lobe_weight(const float albedo, const bool is_smooth)
{
  const LobeWeight weight = {albedo, is_smooth};
  return weight;
}

KS_INLINE LobeWeight no_lobe(void) { return lobe_weight(0.0f, true); }

/* For a lobe that takes the place of one above it. Returns the weight that that one had. */
KS_INLINE float replace_lobe(Bsdf *bsdf, const uint lobe)
{
  const float albedo = bsdf->selection_weights[lobe];
  bsdf->selection_weights[lobe] = 0.0f;
  bsdf->is_rough[lobe] = false;
  return albedo;
}

KS_INLINE LobeValue lobe_value(const float3 value, const float pdf)
{
  const LobeValue both = {value, pdf};
  return both;
}

KS_INLINE LobeValue no_value(void) { return lobe_value(splat(0.0f), 0.0f); }

/* A direction that no light sample can find, as a mirror's is. */
KS_INLINE LobeSample smooth_sample(const float3 direction, const bool transmits, const float3 weight)
{
  const LobeSample sample = {direction, transmits, true, false, weight};
  return sample;
}

/* It carries no light if it lies on the wrong side of the surface. */
KS_INLINE LobeSample rough_sample(const float3 direction, const bool transmits, const bool is_sharp)
{
  const LobeSample sample = {direction, transmits, is_sharp, transmits == (direction.z < 0.0f), splat(0.0f)};
  return sample;
}

#define DECLARE_LOBE(name, LOBE, KIND, needed) \
  KS_INLINE LobeWeight name##_lobe_setup(const KernelGlobals *kg, Bsdf *bsdf, const ShadingPoint *at, float *rest); \
  KS_INLINE LobeValue name##_lobe_evaluate(const KernelGlobals *kg, const Bsdf *bsdf, const float3 l); \
  KS_INLINE LobeSample name##_lobe_sample(const KernelGlobals *kg, const Bsdf *bsdf, const float2 u, const float u_choice);
LOBES(DECLARE_LOBE)

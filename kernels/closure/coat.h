/* A clear coat over the rest of a material, with a normal and a roughness of its own. */
#pragma once

#include "closure/albedo.h"
#include "util/transform.h"

/* At an index of 1.5. */
#define COAT_F0 0.04f

typedef struct {
  float weight;
  float alpha;  /* 0 for a smooth coat. */
  float albedo; /* What it keeps from the layers below. */
  Frame frame;  /* Within that of the base. */
  float3 view;  /* In its own frame. */
} Coat;

KS_INLINE Coat coat_create(const KernelGlobals *kg, const float weight, const float roughness, const float3 normal, const float3 view)
{
  Coat coat;
  coat.weight = weight;
  coat.alpha = ggx_alpha(roughness);
  coat.frame = frame_around(normal);
  coat.view = frame_to_local(&coat.frame, view);
  coat.view.z = fmax(coat.view.z, 1e-4f);
  const float2 albedo = reflection_albedo(kg, roughness, coat.view.z);
  coat.albedo = weight * (COAT_F0 * albedo.x + albedo.y);
  return coat;
}

KS_INLINE float coat_fresnel(const Coat *coat, const float cosine) { return coat->weight * mix(COAT_F0, 1.0f, schlick_weight(cosine)); }

/* Of a rough coat. `l` is in the base's frame. */
KS_INLINE Facet coat_reflection(const Coat *coat, const float3 l)
{
  const float3 in_coat = frame_to_local(&coat->frame, l);
  const Facet none = {0.0f, 0.0f, 0.0f};
  return in_coat.z > 0.0f ? ggx_reflection(coat->view, in_coat, coat->alpha) : none;
}

/* A facet's normal, in the base's frame. */
KS_INLINE float3 coat_sample_normal(const Coat *coat, const float2 u)
{
  return coat->alpha > 0.0f ? frame_to_world(&coat->frame, ggx_sample_normal(coat->view, coat->alpha, u)) : coat->frame.normal;
}

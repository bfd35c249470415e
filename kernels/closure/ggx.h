/* The GGX microfacet distribution. Directions are in the normal's frame and point away from the surface:
 * `v` to the viewer, with v.z > 0, and `l` to the light. `alpha` is the roughness squared. */
#pragma once

#include "sample/warp.h"

/* A facet's part in sending `v` to `l`, without its Fresnel factor. */
typedef struct {
  float cosine;    /* Between `v` and the facet's normal. */
  float pdf;       /* Of `l`, when facets are drawn by ggx_sample_normal. 0 where no facet does it. */
  float unshadowed; /* The scattering function times the cosine of `l`, over `pdf`. */
} Facet;

/* Below 0.001 a lobe is narrower than floats can evaluate, and counts as a perfect mirror. */
KS_INLINE float ggx_alpha(const float roughness) { return square(roughness) < 1e-3f ? 0.0f : square(roughness); }

KS_INLINE float ggx_stretched_length(const float3 w, const float alpha)
{
  return sqrt(square(alpha) * (w.x * w.x + w.y * w.y) + w.z * w.z);
}

/* A normal that `v` can see, by spherical caps (Dupuy and Benyoub, 2023). */
KS_INLINE float3 ggx_sample_normal(const float3 v, const float alpha, const float2 u)
{
  const float3 stretched = normalize(make_float3(alpha * v.x, alpha * v.y, v.z));
  const float3 halfway = stretched + direction_at_height(1.0f - u.x * (1.0f + stretched.z), u.y);
  return normalize_or(make_float3(alpha * halfway.x, alpha * halfway.y, fmax(halfway.z, 0.0f)), make_float3(0.0f, 0.0f, 1.0f));
}

/* Of the facets that `v` sees, the share that `l` sees too: Smith's height-correlated G2 over G1. */
KS_INLINE float ggx_unshadowed(const float3 v, const float3 l, const float alpha)
{
  const float stretched_v = ggx_stretched_length(v, alpha);
  return fabs(l.z) * (v.z + stretched_v) / (v.z * ggx_stretched_length(l, alpha) + fabs(l.z) * stretched_v);
}

/* `jacobian` turns a density of normals into one of directions. */
KS_INLINE Facet ggx_facet(const float3 v, const float3 l, const float3 h, const float alpha, const float jacobian)
{
  const float distribution = 1.0f / (PI * square(alpha * ((h.x * h.x + h.y * h.y) / square(alpha) + h.z * h.z)));
  const float visible = 2.0f * distribution * dot(v, h) / (v.z + ggx_stretched_length(v, alpha));
  const Facet facet = {dot(v, h), visible * jacobian, ggx_unshadowed(v, l, alpha)};
  return facet;
}

KS_INLINE Facet ggx_reflection(const float3 v, const float3 l, const float alpha)
{
  const float3 h = normalize(v + l);
  return ggx_facet(v, l, h, alpha, 0.25f / dot(v, h));
}

/* `eta` is the index of refraction on the far side over that on the viewer's. */
KS_INLINE Facet ggx_refraction(const float3 v, const float3 l, const float alpha, const float eta)
{
  const float3 sum = v + l * eta;
  const float3 h = normalize(sum) * copysign(1.0f, sum.z);
  const bool possible = dot(v, h) > 0.0f && dot(l, h) < 0.0f;
  return ggx_facet(v, l, h, alpha, possible ? -dot(l, h) * eta * eta / dot(sum, sum) : 0.0f);
}

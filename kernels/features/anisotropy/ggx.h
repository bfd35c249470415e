/* GGX with a roughness of its own along x and along y. Directions and facets are as in closure/ggx.h. */
#pragma once

#include "closure/ggx.h"

/* Scaling x and y by the two alphas makes the surface as rough as an isotropic one whose alpha is 1. */
KS_INLINE float3 stretch(const float3 w, const float2 alpha) { return make_float3(w.x * alpha.x, w.y * alpha.y, w.z); }

KS_INLINE float3 anisotropic_sample_normal(const float3 v, const float2 alpha, const float2 u)
{
  return normalize(stretch(ggx_sample_normal(normalize(stretch(v, alpha)), 1.0f, u), alpha));
}

KS_INLINE float anisotropic_unshadowed(const float3 v, const float3 l, const float2 alpha)
{
  return ggx_unshadowed(stretch(v, alpha), stretch(l, alpha), 1.0f);
}

KS_INLINE Facet anisotropic_reflection(const float3 v, const float3 l, const float2 alpha)
{
  const float3 h = normalize(v + l), slopes = make_float3(h.x / alpha.x, h.y / alpha.y, h.z);
  const float distribution = 1.0f / (PI * alpha.x * alpha.y * square(dot(slopes, slopes)));
  const Facet facet = {dot(v, h), 0.5f * distribution / (v.z + length(stretch(v, alpha))), anisotropic_unshadowed(v, l, alpha)};
  return facet;
}

/* Reflection and refraction at a smooth boundary. `eta` is the far side's index over the viewer's. */
#pragma once

#include "util/math.h"

KS_INLINE float3 reflect_about(const float3 v, const float3 normal) { return normal * (2.0f * dot(v, normal)) - v; }

/* 0 under total internal reflection. */
KS_INLINE float refracted_cosine(const float cosine, const float eta)
{
  return safe_sqrt(1.0f - (1.0f - cosine * cosine) / (eta * eta));
}

KS_INLINE float3 refract_about(const float3 v, const float3 normal, const float eta)
{
  const float cosine = dot(v, normal);
  return (normal * cosine - v) * (1.0f / eta) - normal * refracted_cosine(cosine, eta);
}

KS_INLINE float fresnel_dielectric(const float cosine, const float eta)
{
  const float inside = refracted_cosine(cosine, eta);
  if (inside == 0.0f) {
    return 1.0f;
  }
  return 0.5f * (square((cosine - eta * inside) / (cosine + eta * inside)) +
                 square((eta * cosine - inside) / (eta * cosine + inside)));
}

/* Schlick's blend from the head-on reflectance to the grazing one. */
KS_INLINE float schlick_weight(const float cosine)
{
  const float x = saturate01(1.0f - cosine);
  return square(square(x)) * x;
}

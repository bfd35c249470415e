/* The views that pipeline.toml declares. Each reads one pixel out as plain numbers, and the host turns those into colours. */
#pragma once

#include "film/adaptive.h"

KS_FUNC float3 view_combined(const KernelGlobals *kg, const uint index)
{
  const FilmPixel pixel = *film_pixel(kg, index);
  return film_mean(&pixel);
}

/* It is 1 for an active pixel, and a half for one that a neighbour keeps awake. */
KS_FUNC float3 view_active(const KernelGlobals *kg, const uint index)
{
  return splat(0.5f * (float)(flag_plane(kg, PLANE_ACTIVE)[index] + flag_plane(kg, PLANE_AWAKE)[index]));
}

KS_FUNC float3 view_samples(const KernelGlobals *kg, const uint index) { return splat((float)film_pixel(kg, index)->samples); }

KS_FUNC float3 view_error(const KernelGlobals *kg, const uint index)
{
  const FilmPixel pixel = *film_pixel(kg, index);
  return splat(adaptive_error(kg, index, &pixel));
}

KS_INLINE float guide_weight(const KernelGlobals *kg, const uint index)
{
  return 1.0f / (float)max(min(film_pixel(kg, index)->samples, FILM_GUIDE_SAMPLES), 1u);
}

KS_FUNC float3 view_normal(const KernelGlobals *kg, const uint index) { return unpack3(film_pixel(kg, index)->normal) * guide_weight(kg, index); }

KS_FUNC float3 view_albedo(const KernelGlobals *kg, const uint index) { return unpack3(film_pixel(kg, index)->albedo) * guide_weight(kg, index); }

KS_FUNC float3 view_invalid(const KernelGlobals *kg, const uint index) { return splat((float)film_pixel(kg, index)->invalid); }

KS_FUNC float3 view_first_invalid_sample(const KernelGlobals *kg, const uint index)
{
  return splat(film_pixel(kg, index)->invalid > 0 ? (float)film_pixel(kg, index)->first_invalid : FAR_AWAY);
}

KS_FUNC float3 view_alpha(const KernelGlobals *kg, const uint index)
{
  const FilmPixel pixel = *film_pixel(kg, index);
  return splat(film_alpha(kg, index, &pixel));
}

KS_FUNC float3 view_position(const KernelGlobals *kg, const uint index) { return xyz(kg->first_hits[index]); }

KS_FUNC float3 view_depth(const KernelGlobals *kg, const uint index)
{
  const float3 offset = view_position(kg, index) - unpack3(kg->params.camera.position);
  return splat(kg->first_hits[index].w > 0.0f ? dot(offset, unpack3(kg->params.camera.forward)) : 0.0f);
}

/* The object and its part, each counted from 1. */
KS_FUNC float3 view_object(const KernelGlobals *kg, const uint index)
{
  const float part = kg->first_hits[index].w;
  return make_float3(part > 0.0f ? (float)(kg->parts[(uint)part - 1].object + 1) : 0.0f, part, 0.0f);
}

/* The light on a shadow catcher with and without shadows, and how much of the pixel it covers. */
KS_FUNC float3 view_catcher(const KernelGlobals *kg, const uint index)
{
  const FilmPixel pixel = *film_pixel(kg, index);
  const float4 mean = film_alpha_sum(kg, index) * film_sample_weight(&pixel);
  return make_float3(mean.y, mean.z, mean.w);
}

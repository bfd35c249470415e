/* Reads the film out as plain numbers. The host turns them into colours. */
#pragma once

#include "film/adaptive.h"

KS_FUNC float3 film_view(const KernelGlobals *kg, const uint index, const uint view)
{
  const FilmPixel pixel = *film_pixel(kg, index);
  const float guide_weight = 1.0f / (float)max(min(pixel.samples, FILM_GUIDE_SAMPLES), 1u);
  const float4 hit = kg->first_hits[index];

  switch (view) {
    case VIEW_ACTIVE:
      /* 1 for an active pixel, and a half for one that a neighbour keeps awake. */
      return splat(0.5f * (float)(flag_plane(kg, PLANE_ACTIVE)[index] + flag_plane(kg, PLANE_AWAKE)[index]));
    case VIEW_SAMPLES:
      return splat((float)pixel.samples);
    case VIEW_ERROR:
      return splat(adaptive_error(kg, index, &pixel));
    case VIEW_NORMAL:
      return unpack3(pixel.normal) * guide_weight;
    case VIEW_ALBEDO:
      return unpack3(pixel.albedo) * guide_weight;
    case VIEW_INVALID:
      return splat((float)pixel.invalid);
    case FIRST_INVALID_SAMPLE:
      return splat(pixel.invalid > 0 ? (float)pixel.first_invalid : FAR_AWAY);
    case VIEW_ALPHA:
      return splat(film_alpha(kg, index, &pixel));
    case VIEW_DEPTH:
      return splat(hit.w > 0.0f ? dot(xyz(hit) - unpack3(kg->params.camera.position), unpack3(kg->params.camera.forward)) : 0.0f);
    case VIEW_POSITION:
      return xyz(hit);
    case VIEW_OBJECT:
      /* The object and its part, each counted from 1. */
      return make_float3(hit.w > 0.0f ? (float)(kg->parts[(uint)hit.w - 1].object + 1) : 0.0f, hit.w, 0.0f);
    case VIEW_CATCHER: {
      /* The light on a shadow catcher with and without shadows, and how much of the pixel it covers. */
      const float4 mean = film_alpha_sum(kg, index) * film_sample_weight(&pixel);
      return make_float3(mean.y, mean.z, mean.w);
    }
    default:
      return film_mean(&pixel);
  }
}

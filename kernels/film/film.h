/* The film. Paths write each sample to a record of its own, and one thread for each pixel then adds them
 * in order. So nothing needs float atomics, and the sums do not depend on how the launches were cut. */
#pragma once

#include "film/alpha.h"
#include "film/records.h"

/* Sums move from `recent` to `earlier` this often. One float would stop growing after millions of samples. */
#define FILM_FLUSH_INTERVAL 1024u

KS_INLINE void film_add_guides(FilmPixel *pixel, const GuideRecord record)
{
  const float3 normal = make_float3((float)(record.x & 0xffffu), (float)(record.y & 0xffffu), (float)(record.z & 0xffffu));
  const float3 albedo = make_float3((float)(record.x >> 16), (float)(record.y >> 16), (float)(record.z >> 16));
  pixel->normal = pack3(unpack3(pixel->normal) + (normal - 32767.0f) * (1.0f / 32767.0f));
  pixel->albedo = pack3(unpack3(pixel->albedo) + albedo * (1.0f / 65535.0f));
}

/* Splits a Sobol sequence into two halves that are each well stratified, which odd and even are not. */
KS_INLINE bool is_in_first_half(const uint sample) { return popcount(sample & 0xaaaaaaaau) & 1; }

/* Adds the launch's samples of its `slot`th pixel. */
KS_FUNC void film_add_samples(const KernelGlobals *kg, const uint slot)
{
  const uint index = listed_pixel_index(kg, kg->pixel_list[kg->params.launch_first_pixel + slot]);
  debug_at_pixel(kg, index);
  KS_GLOBAL FilmPixel *stored = film_pixel(kg, index);
  FilmPixel pixel = *stored;
  AlphaPixel alpha = {opaque_sample()};
  if (SCENE_HAS(ALPHA)) {
    alpha = *alpha_pixel(kg, index);
  }
  const uint end = min(pixel.samples + kg->params.launch_samples, kg->params.sample_limit);

  for (uint work = slot * kg->params.launch_samples; pixel.samples < end; work++) {
    const float3 radiance = xyz(kg->sample_radiance[work]);
    const float4 see_through = SCENE_HAS(ALPHA) ? kg->sample_alpha[work] : opaque_sample();
    if (is_finite3(radiance) && is_finite3(xyz(see_through))) {
      pixel.recent = pack3(unpack3(pixel.recent) + radiance);
      alpha.recent += see_through;
      if (is_in_first_half(pixel.samples)) {
        pixel.half_sum = pack3(unpack3(pixel.half_sum) + radiance);
        alpha.half_sum += see_through;
      }
    }
    else if (pixel.invalid++ == 0) {
      pixel.first_invalid = pixel.samples;
    }
    if (pixel.samples < FILM_GUIDE_SAMPLES) {
      film_add_guides(&pixel, BUFFER(sample_guides)[work]);
    }
    if (++pixel.samples % FILM_FLUSH_INTERVAL == 0) {
      pixel.earlier = pack3(unpack3(pixel.earlier) + unpack3(pixel.recent));
      pixel.recent = pack3(splat(0.0f));
      alpha.earlier += alpha.recent;
      alpha.recent = opaque_sample();
    }
  }

  if (pixel.invalid != stored->invalid) {
    atomic_add_uint(&kg->counters->invalid_samples, pixel.invalid - stored->invalid);
  }
  atomic_max_uint(&kg->counters->most_samples, pixel.samples);
  *stored = pixel;
  if (SCENE_HAS(ALPHA)) {
    *alpha_pixel(kg, index) = alpha;
  }
}

KS_INLINE float film_sample_weight(const FilmPixel *pixel) { return 1.0f / (float)max(pixel->samples - pixel->invalid, 1u); }

KS_INLINE float3 film_mean(const FilmPixel *pixel)
{
  return (unpack3(pixel->earlier) + unpack3(pixel->recent)) * film_sample_weight(pixel);
}

KS_INLINE float4 film_alpha_sum(const KernelGlobals *kg, const uint index)
{
  return SCENE_HAS(ALPHA) ? alpha_pixel(kg, index)->earlier + alpha_pixel(kg, index)->recent : opaque_sample();
}

KS_INLINE float film_alpha(const KernelGlobals *kg, const uint index, const FilmPixel *pixel)
{
  if (!SCENE_HAS(ALPHA)) {
    return 1.0f;
  }
  return alpha_of(film_alpha_sum(kg, index), (float)(pixel->samples - pixel->invalid));
}

/* Whether an entry of the pixel list has met a shadow catcher, or has had no chance to. */
KS_INLINE bool film_may_split(const KernelGlobals *kg, const uint entry)
{
  const uint index = listed_pixel_index(kg, kg->pixel_list[entry]);
  return film_pixel(kg, index)->samples == 0 || film_alpha_sum(kg, index).w > 0.0f;
}

/* Adaptive sampling, with Cycles' error measure and threshold, after Dammertz et al. (2010).
 * A check finds the active pixels, two filter passes wake their neighbours, and film/list.h lists the awake ones. */
#pragma once

#include "film/film.h"
#include "parallel/count.h"

/* kg->pixel_flags holds one plane of bytes for each of these. */
enum { PLANE_ACTIVE, PLANE_BESIDE_ACTIVE, PLANE_AWAKE, PLANE_COUNT };

KS_INLINE uint pixel_count(const KernelGlobals *kg) { return kg->params.width * kg->params.height; }

KS_INLINE KS_GLOBAL uchar *flag_plane(const KernelGlobals *kg, const uint plane)
{
  return kg->pixel_flags + plane * pixel_count(kg);
}

/* Whether a pixel touches the span between two shares of the picture's `size`, given in either order. */
KS_INLINE bool is_between(const uint pixel, const uint size, const float one, const float other)
{
  const uint first = min((uint)(fmin(one, other) * (float)size), size - 1);
  return pixel == first || (pixel > first && (float)pixel < fmax(one, other) * (float)size);
}

KS_INLINE bool is_in_region(const KernelGlobals *kg, const uint x, const uint y)
{
  return is_between(x, kg->params.width, OPTION(region_left), OPTION(region_right)) &&
         is_between(y, kg->params.height, OPTION(region_top), OPTION(region_bottom));
}

/* How far the mean of half the samples is from the mean of all, on the scale of adaptive_threshold.
 * Below 1 it is relative to the root of the brightness, roughly as a display shows it. */
KS_FUNC float adaptive_error(const KernelGlobals *kg, const uint index, const FilmPixel *pixel)
{
  float3 mean = film_mean(pixel);
  float3 half_mean = unpack3(pixel->half_sum) * (2.0f * film_sample_weight(pixel));
  if (SCENE_HAS(ALPHA)) {
    /* As laid over a grey photograph, where noise in a shadow shows. */
    mean += 0.5f * (1.0f - film_alpha(kg, index, pixel));
    half_mean += 0.5f * (1.0f - alpha_of(alpha_pixel(kg, index)->half_sum, 0.5f * (float)(pixel->samples - pixel->invalid)));
  }
  const float brightness = fabs(sum_components(mean));
  return sum_components(fabs(mean - half_mean)) / (5.0f * (1e-4f + (brightness < 1.0f ? sqrt(brightness) : brightness)));
}

KS_FUNC bool adaptive_is_active(const KernelGlobals *kg, const uint index)
{
  /* A sleeping pixel has no new samples, and would pass again. */
  const bool is_asleep = !OPTION(force_unconverged) && !flag_plane(kg, PLANE_AWAKE)[index];
  if (is_asleep || !is_in_region(kg, index % kg->params.width, index / kg->params.width)) {
    return false;
  }
  if (OPTION(force_unconverged)) {
    return true;
  }
  const FilmPixel pixel = *film_pixel(kg, index);
  return pixel.samples < kg->params.first_check || adaptive_error(kg, index, &pixel) >= kg->params.threshold;
}

/* Threads past the last pixel stay for the vote, and vote no. */
KS_INLINE void adaptive_check(const KernelGlobals *kg, const Thread *thread)
{
  bool active = false;
  if (thread->index < pixel_count(kg)) {
    debug_at_pixel(kg, thread->index);
    active = adaptive_is_active(kg, thread->index);
    flag_plane(kg, PLANE_ACTIVE)[thread->index] = active;
  }
  count_threads(kg, thread, &kg->counters->active_pixels, active);
}

/* Spreads a plane's flags by one pixel each way along an axis, into the next plane. */
KS_INLINE void adaptive_filter(const KernelGlobals *kg, const uint plane, const uint index, const uint stride,
                               const uint position, const uint size)
{
  KS_GLOBAL const uchar *from = flag_plane(kg, plane);
  flag_plane(kg, plane + 1)[index] = from[index] || (position > 0 && from[index - stride]) ||
                                     (position + 1 < size && from[index + stride]);
}

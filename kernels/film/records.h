/* The samples of one launch: which they are, and the records that paths leave for the film. */
#pragma once

#include "film/pixel.h"

/* Normal and albedo come from this many first samples. They are smooth by then. */
#define FILM_GUIDE_SAMPLES 64u

/* 16-bit fixed point: the normal in the low halves, the albedo in the high ones. */
typedef struct {
  uint x, y, z;
} GuideRecord;

typedef struct {
  uint x, y, sample;
} SampleAddress;

KS_INLINE uint launch_size(const KernelGlobals *kg) { return kg->params.launch_pixels * kg->params.launch_samples; }

/* A pixel's samples are neighbours in a launch, so the rays of a warp start out alike. */
KS_INLINE SampleAddress sample_address(const KernelGlobals *kg, const uint work)
{
#ifdef KS_DEBUG
  if (kg->params.replayed_pixel != NONE) {
    const uint pixel = kg->params.replayed_pixel;
    const SampleAddress replayed = {pixel % kg->params.width, pixel / kg->params.width, kg->params.first_replayed_sample + work};
    return replayed;
  }
#endif
  const uint entry = kg->pixel_list[kg->params.launch_first_pixel + work / kg->params.launch_samples];
  const uint taken = film_pixel(kg, listed_pixel_index(kg, entry))->samples;
  const SampleAddress address = {entry & 0xffffu, entry >> 16, taken + work % kg->params.launch_samples};
  return address;
}

KS_INLINE void record_radiance(const KernelGlobals *kg, const uint work, const float3 radiance)
{
  kg->sample_radiance[work] = with_w(radiance, 0.0f);
}

KS_INLINE uint guide_encode(const float normal, const float albedo)
{
  return (uint)(clamp(normal, -1.0f, 1.0f) * 32767.0f + 32767.5f) | ((uint)(saturate01(albedo) * 65535.0f + 0.5f) << 16);
}

KS_INLINE void record_guides(const KernelGlobals *kg, const uint work, const uint sample, const float3 normal, const float3 albedo)
{
  if (sample - OPTION(first_sample) < FILM_GUIDE_SAMPLES) {
    const GuideRecord record = {guide_encode(normal.x, albedo.x), guide_encode(normal.y, albedo.y), guide_encode(normal.z, albedo.z)};
    BUFFER(sample_guides)[work] = record;
  }
}

/* What a pixel's first sample met. A mean over several objects would be a place where there is none. */
KS_RARE void record_first_hit(const KernelGlobals *kg, const uint work, const float3 position, const uint part)
{
  const SampleAddress address = sample_address(kg, work);
  kg->first_hits[address.y * kg->params.width + address.x] = with_w(position, (float)(part + 1));
}

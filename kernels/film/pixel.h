/* What the film keeps for each pixel. */
#pragma once

#include "util/math.h"

typedef struct KS_ALIGNED {
  Packed3 recent;
  uint samples; /* Taken so far, invalid ones included. */
  Packed3 earlier;
  uint invalid;
  Packed3 half_sum; /* Of half the samples, for the error estimate. */
  Packed3 normal, albedo;
  uint first_invalid; /* That sample's number, if there is one. */
} FilmPixel;

/* The pixel list holds x in the low half of each entry, and y in the high. */
KS_INLINE uint listed_pixel_index(const KernelGlobals *kg, const uint entry)
{
  return (entry >> 16) * kg->params.width + (entry & 0xffffu);
}

KS_INLINE KS_GLOBAL FilmPixel *film_pixel(const KernelGlobals *kg, const uint index)
{
  return BUFFER(film) + index;
}

/* The homogeneous media that a point is in. Where they overlap, their coefficients add up. */
#pragma once

#include "util/math.h"

/* A further one is not entered. */
#define MOST_MEDIA 4

/* For each medium, the part through which its object was entered, or NONE. */
typedef struct {
  uint parts[MOST_MEDIA];
} Media;

typedef struct {
  float3 absorption, scattering; /* For a unit of length. */
  float anisotropy;
} Medium;

KS_INLINE Media no_media(void)
{
  Media media;
  KS_UNROLL
  for (int i = 0; i < MOST_MEDIA; i++) {
    media.parts[i] = NONE;
  }
  return media;
}

KS_INLINE bool media_are_empty(const Media *media)
{
  uint all = NONE;
  KS_UNROLL
  for (int i = 0; i < MOST_MEDIA; i++) {
    all &= media->parts[i];
  }
  return all == NONE;
}

/* Returns whether the point was inside the part's object. Entering it twice, or leaving it twice, is as once. */
KS_INLINE bool media_cross(const KernelGlobals *kg, Media *media, const uint part, bool enters)
{
  bool was_inside = false;
  KS_UNROLL
  for (int i = 0; i < MOST_MEDIA; i++) {
    if (media->parts[i] != NONE && kg->parts[media->parts[i]].object == kg->parts[part].object) {
      media->parts[i] = NONE;
      was_inside = true;
    }
    if (enters && media->parts[i] == NONE) {
      media->parts[i] = part;
      enters = false;
    }
  }
  return was_inside;
}

/* As a ray of one kind sees them. */
KS_INLINE Medium media_sum(const KernelGlobals *kg, const Media *media, const uint ray_kind)
{
  Medium sum = {splat(0.0f), splat(0.0f), 0.0f};
  KS_UNROLL
  for (int i = 0; i < MOST_MEDIA; i++) {
    if (media->parts[i] != NONE && (kg->parts[media->parts[i]].medium_visibility & ray_kind)) {
      KS_GLOBAL const Material *material = kg->materials + kg->parts[media->parts[i]].material;
      sum.absorption += unpack3(material->absorption);
      if (SCENE_HAS(SCATTERING)) {
        sum.scattering += unpack3(material->scattering);
        sum.anisotropy += material->anisotropy * sum_components(unpack3(material->scattering));
      }
    }
  }
  sum.anisotropy /= fmax(sum_components(sum.scattering), 1e-30f);
  return sum;
}

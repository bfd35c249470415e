/* The solids and fogs that a point is in.
 *
 * Fogs add up where they overlap. Glass solids displace one another: the smallest fills the place,
 * so ice displaces water, and a bubble displaces its glass. */
#pragma once

#include "util/math.h"

/* The host sizes the list for the scene. Registers cannot be indexed, so a short one is unrolled. */
#define MOST_MEDIA KS_MOST_MEDIA
#if MOST_MEDIA <= 4 || (MOST_MEDIA <= 16 && KS_LOCKSTEP)
#  define FOR_EACH_MEDIUM(i) KS_UNROLL for (int i = 0; i < MOST_MEDIA; i++)
#else
#  define FOR_EACH_MEDIUM(i) KS_NO_UNROLL for (int i = 0; i < MOST_MEDIA; i++)
#endif

/* Each entry is the part through which a solid was entered, or NONE. */
typedef struct {
  uint parts[MOST_MEDIA];
} Media;

typedef struct {
  float3 absorption, scattering; /* For a unit of length. */
  float anisotropy;
} Medium;

KS_INLINE bool tracks_media(const KernelGlobals *kg) { return SCENE_HAS(MEDIA) || SCENE_HAS(NESTING); }

KS_INLINE Media no_media(void)
{
  Media media;
  FOR_EACH_MEDIUM(i) {
    media.parts[i] = NONE;
  }
  return media;
}

KS_INLINE bool media_are_empty(const Media *media)
{
  uint all = NONE;
  FOR_EACH_MEDIUM(i) {
    all &= media->parts[i];
  }
  return all == NONE;
}

/* Enters or leaves the part's solid, and returns whether that took an entry off the list.
 * A closed mesh may overlap itself, and is then listed twice. An open one leaks, so entering it twice is as once. */
KS_INLINE bool media_cross(const KernelGlobals *kg, Media *media, const uint part, bool enters)
{
  const bool leaves_first = !enters || kg->parts[part].volume <= 0.0f;
  bool was_inside = false;
  FOR_EACH_MEDIUM(i) {
    if (leaves_first && !was_inside && media->parts[i] != NONE && kg->parts[media->parts[i]].solid == kg->parts[part].solid) {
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

/* Of two parts of glass solids, either of which may be NONE, the one that fills a place which they share. */
KS_INLINE uint displacing_part(const KernelGlobals *kg, const uint one, const uint other)
{
  if (one == NONE || other == NONE) {
    return min(one, other);
  }
  KS_GLOBAL const Part *a = kg->parts + one, *b = kg->parts + other;
  return a->volume < b->volume || (a->volume == b->volume && a->solid <= b->solid) ? one : other;
}

/* The part of the glass solid that fills this place, or NONE for air. */
KS_INLINE uint media_filling(const KernelGlobals *kg, const Media *media)
{
  uint filling = NONE;
  FOR_EACH_MEDIUM(i) {
    if (media->parts[i] != NONE && kg->parts[media->parts[i]].index > 0.0f) {
      filling = displacing_part(kg, filling, media->parts[i]);
    }
  }
  return filling;
}

KS_INLINE void medium_add(const KernelGlobals *kg, Medium *sum, const uint part, const uint ray_kind)
{
  if (part != NONE && (kg->parts[part].medium_visibility & ray_kind)) {
    KS_GLOBAL const Material *material = kg->materials + kg->parts[part].material;
    sum->absorption += unpack3(material->absorption);
    if (SCENE_HAS(SCATTERING)) {
      sum->scattering += unpack3(material->scattering);
      sum->anisotropy += material->anisotropy * sum_components(unpack3(material->scattering));
    }
  }
}

/* The coefficients here, as a ray of one kind sees them. */
KS_INLINE Medium media_sum(const KernelGlobals *kg, const Media *media, const uint ray_kind)
{
  Medium sum = {splat(0.0f), splat(0.0f), 0.0f};
  FOR_EACH_MEDIUM(i) {
    const uint part = media->parts[i];
    if (part != NONE && !(SCENE_HAS(NESTING) && kg->parts[part].index > 0.0f)) {
      medium_add(kg, &sum, part, ray_kind);
    }
  }
  if (SCENE_HAS(NESTING)) {
    medium_add(kg, &sum, media_filling(kg, media), ray_kind);
  }
  sum.anisotropy /= fmax(sum_components(sum.scattering), 1e-30f);
  return sum;
}

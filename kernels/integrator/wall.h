/* What lies on the two sides of a surface that light may pass through. scene/media.h says which solid fills a place. */
#pragma once

#include "scene/material.h"
#include "scene/media.h"

typedef struct {
  float eta;         /* The index of refraction on the far side, over that on the viewer's. */
  bool is_displaced; /* One solid fills both sides, so light does not notice this wall. */
} Wall;

KS_INLINE void media_cross_part(const KernelGlobals *kg, Media *media, const uint part, const bool from_front)
{
  const bool has_inside = kg->parts[part].medium_visibility != 0 || (SCENE_HAS(NESTING) && kg->parts[part].index > 0.0f);
  media_cross(kg, media, part, from_front && has_inside);
}

/* Takes the list to the far side of a surface, and of any solid's wall that lies in the same place. */
KS_INLINE void media_pass_through(const KernelGlobals *kg, Media *media, const Surface *surface, const Hit *hit)
{
  if (!tracks_media(kg)) {
    return;
  }
  media_cross_part(kg, media, surface->part_index, !surface->from_behind);
  if (SCENE_HAS(COINCIDENCE) && hit->twin != NONE && kg->parts[hit->twin & ~TWIN_IS_ENTERED].index > 0.0f) {
    media_cross_part(kg, media, hit->twin & ~TWIN_IS_ENTERED, (hit->twin & TWIN_IS_ENTERED) != 0);
  }
}

KS_INLINE float index_of(const KernelGlobals *kg, const uint filling) { return filling == NONE ? 1.0f : kg->parts[filling].index; }

/* `media` are those on the viewer's side. */
KS_INLINE Wall wall_at(const KernelGlobals *kg, const Media *media, const Surface *surface, const Hit *hit, const SurfaceMaterial *material)
{
  const bool is_left = surface->from_behind && !material->thin;
  Wall wall = {is_left ? 1.0f / material->ior : material->ior, false};
  /* A mesh that is inside out is the usual way to model a bubble, and has air beyond it. */
  if (!SCENE_HAS(NESTING) || material->transmission == 0.0f || surface->part.volume < 0.0f) {
    return wall;
  }
  uint here = media_filling(kg, media);
  if (surface->part.index == 0.0f) {
    /* A sheet or an open mesh has the same surroundings on both sides. */
    wall.eta *= is_left ? index_of(kg, here) : 1.0f / index_of(kg, here);
    return wall;
  }

  Media beyond = *media;
  media_pass_through(kg, &beyond, surface, hit);
  const uint there = media_filling(kg, &beyond);
  /* The ray may have come in through a hole. */
  here = is_left ? displacing_part(kg, here, surface->part_index) : here;
  wall.eta = index_of(kg, there) / index_of(kg, here);
  wall.is_displaced = here != NONE && there != NONE && kg->parts[here].solid == kg->parts[there].solid;
  return wall;
}

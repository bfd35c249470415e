/* The surfaces that a ray passes through, the nearest first. A full list is used up, and then filled again. */
#pragma once

#include "util/math.h"

#define MOST_CROSSINGS 8

typedef struct {
  float distance;
  uint key, part;
  float opacity; /* 0 for the boundary of a medium. */
  bool enters;
} Crossing;

typedef struct {
  Crossing list[MOST_CROSSINGS];
  uint count, taken;
  Crossing last; /* The latest that was taken. */
  bool is_blocked;
} Crossings;

/* Keys break ties, so that surfaces which lie in one place are each crossed once. */
KS_INLINE bool crossing_precedes(const Crossing a, const Crossing b)
{
  return a.distance < b.distance || (a.distance == b.distance && a.key < b.key);
}

/* As if a full list had just been used up. */
KS_INLINE void crossings_start(Crossings *crossings)
{
  const Crossing origin = {0.0f, 0, NONE, 0.0f, false};
  crossings->count = crossings->taken = MOST_CROSSINGS;
  crossings->last = origin;
  crossings->is_blocked = false;
}

KS_INLINE void crossings_insert(Crossings *crossings, const Crossing found)
{
  uint place = 0;
  for (uint i = 0; i < crossings->count; i++) {
    /* The tree holds a large face several times. */
    if (crossings->list[i].key == found.key) {
      return;
    }
    place += crossing_precedes(crossings->list[i], found);
  }
  if (place == MOST_CROSSINGS || !crossing_precedes(crossings->last, found)) {
    return;
  }
  crossings->count = min(crossings->count + 1, (uint)MOST_CROSSINGS);
  for (uint i = crossings->count - 1; i > place; i--) {
    crossings->list[i] = crossings->list[i - 1];
  }
  crossings->list[place] = found;
}

/* A full list has no use for anything beyond its end. */
KS_INLINE float crossings_reach(const Crossings *crossings)
{
  return crossings->count < MOST_CROSSINGS ? FAR_AWAY : crossings->list[MOST_CROSSINGS - 1].distance * 1.000001f;
}

/* What the radiance cache keeps for a cell, and what it adds to a path. */
#pragma once

#include "parallel/sum.h"

/* For each channel: the light that paths have found beyond the cell, and how much of any light there they would have carried. */
typedef struct {
  WideSum found[3], carried[3];
  uint paths;
} CacheSums;

/* The vertex of a path that the cache will learn from once the path has ended. */
typedef struct {
  uint slot; /* NONE if there is none yet. */
  float3 carried, radiance_before;
} CacheLesson;

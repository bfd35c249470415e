/* What subsurface scattering adds to a material and to a path. */
#pragma once

#include "bvh/ray.h"

typedef struct {
  float share; /* Of the diffuse base, which scatters below the surface instead. */
  float3 color, radius;
} SubsurfaceMaterial;

/* A random walk below a surface. */
typedef struct {
  float3 extinction, albedo;
  float roulette_below; /* The throughput under which the walk may be cut short. */
  uint object, steps;
  Hit entry;
  uint exit_vertex; /* The vertex at which the path's last walk came out, or 0 if it has had none. */
} Walk;

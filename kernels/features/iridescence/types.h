/* What iridescence adds to a BSDF. */
#pragma once

#include "util/math.h"

typedef struct {
  float share; /* Of the surface, which the film covers. */
  float ior, thickness;
  float3 dielectric_f0, conductor_f0; /* What the two kinds of base reflect head on, in air. */
  float3 dielectric, conductor;       /* What their reflectances are multiplied by. */
} ThinFilm;

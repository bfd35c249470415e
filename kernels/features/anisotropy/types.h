/* What anisotropy adds to a BSDF. */
#pragma once

#include "util/math.h"

typedef struct {
  float strength; /* 0 leaves the surface to the glossy lobe. */
  float2 axis;    /* The rougher direction, as a unit vector in the shading frame. */
  float2 alpha;   /* Along that axis, and across it. */
} AnisotropicLobe;

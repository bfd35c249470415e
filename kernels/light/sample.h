/* What a kind of light is. Each has a file that defines:
 *
 *   NAME_light_has_index  whether the light with an index is of this kind. The environment's index is NONE
 *   NAME_light_sample     draws a direction to it from a receiver, with the density of that direction
 *   NAME_light_density    gives the same density for a ray that has met it, unless no ray can
 *
 * light/light.h has the one list of them, and chooses among the lights. */
#pragma once

#include "util/math.h"

/* The point that wants light. Its normal is zero if it takes light from both sides. */
typedef struct {
  float3 position, normal;
  float time;
} Receiver;

/* Light that arrives along a direction. */
typedef struct {
  float3 direction;
  float3 radiance;
  float pdf; /* Over solid angle. 0 for no light. */
} Arrival;

typedef struct {
  Arrival arrival;
  bool is_distant;
  float3 target;   /* Where the shadow ray ends, unless the light is distant. */
  uint visibility; /* The kinds of ray that would see it. */
  bool is_a_lamp;  /* No ray can hit it, so its `pdf` is just the chance of choosing it. */
  uint emitter;    /* NONE for a lamp or the environment. */
} LightSample;

KS_INLINE LightSample no_light(void)
{
  const LightSample light = {{splat(0.0f), splat(0.0f), 0.0f}, true, splat(0.0f), RAY_ANY, false, NONE};
  return light;
}

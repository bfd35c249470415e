/* The random numbers of a path. They depend only on the pixel, the sample and what they are for,
 * so a sample is the same on whichever thread and in whichever launch it runs. */
#pragma once

#include "sample/sobol.h"

typedef struct {
  uint seed;  /* Chooses the pattern. */
  uint index; /* The point within it. */
} Sampler;

/* What a vertex draws random numbers for. */
enum {
  DRAW_PIXEL, DRAW_TIME, DRAW_LENS, DRAW_LIGHT, DRAW_DIRECTION, DRAW_LOBE, DRAW_ROULETTE, DRAW_OPACITY, DRAW_FEATURE, DRAW_MEDIUM,
  DRAW_COUNT
};

KS_INLINE uint sampler_draw_seed(const Sampler sampler, const uint vertex, const uint draw)
{
  return hash_pair(sampler.seed, vertex * DRAW_COUNT + draw);
}

/* Plain random bits, for choices that gain nothing from stratification. */
KS_INLINE uint sampler_bits(const Sampler sampler, const uint vertex, const uint draw)
{
  return hash_uint(sampler_draw_seed(sampler, vertex, draw) ^ hash_uint(sampler.index));
}

/* The same point of an unrelated pattern. A feature draws from one of its own, so that it moves with no other's choices. */
KS_INLINE Sampler sampler_variant(const Sampler sampler, const uint salt)
{
  const Sampler variant = {hash_pair(~sampler.seed, ~salt), sampler.index};
  return variant;
}

/* Gives the `index`th point of the pattern that `seed` chooses, in place of Sobol's. */
HOOK(bool, sampler_point, (const KernelGlobals *kg, const uint index, const uint seed, float2 *point))

/* A point in [0, 1) squared. */
KS_INLINE float2 sampler_point(const KernelGlobals *kg, const Sampler sampler, const uint vertex, const uint draw)
{
  if (OPTION(sampler) == SAMPLER_RANDOM) {
    return hash_point(sampler_bits(sampler, vertex, draw));
  }
  float2 point = make_float2(0.0f, 0.0f);
  if (ANY_HOOK(sampler_point, (kg, sampler.index, sampler_draw_seed(sampler, vertex, draw), &point))) {
    return point;
  }
  return sobol_point(sampler.index, sampler_draw_seed(sampler, vertex, draw));
}

KS_INLINE float sampler_number(const KernelGlobals *kg, const Sampler sampler, const uint vertex, const uint draw)
{
  return sampler_point(kg, sampler, vertex, draw).x;
}
